package forms

import (
	"slices"

	"ketch/internal/dom"
)

func (w *writer) markup(e *Entry, parent *dom.Node) {
	nodes, advice := e.nodes()
	if advice != "" {
		e.fail(advice)
	} else if len(nodes) == 0 && e.Required() {
		e.fail(e.missing())
	}
	if len(nodes) == 0 && e.role == anElement {
		w.standIn(e.Field, parent)
	}
	if e.role == theContent || e.role == anonymous && len(nodes) == 0 && !e.optional {
		w.owners[parent] = e
	}
	for _, n := range nodes {
		w.owners[n] = e
	}
	if parent.Append(nodes...); e.role == theContent && len(nodes) == 0 {
		w.keepNil(e, parent)
	}
}

// nodes returns what a Markup entry holds, or how to put it right.
func (e *Entry) nodes() (nodes []*dom.Node, advice string) {
	if !e.touched {
		if e.role == theContent && e.present {
			return e.node().Clone().Children, ""
		}
		for _, n := range e.original {
			nodes = append(nodes, n.Clone())
		}
		return nodes, ""
	}
	holder, err := dom.ParseContent("content", e.text)
	if err != nil {
		return nil, "Correct the XML at " + err.Error()
	}
	if e.role == theContent {
		return holder.Children, ""
	}
	nodes = slices.Collect(holder.Elements())
	if hasText(holder) || e.role == anElement && len(nodes) > 1 || slices.ContainsFunc(nodes, func(n *dom.Node) bool { return !e.startsWith(n.Name) }) {
		if e.role == anElement {
			return nil, "Enter one <" + e.declared.Name.Local + "> element"
		}
		return nil, "Enter only XML elements, of a namespace that is allowed here"
	}
	return nodes, ""
}
