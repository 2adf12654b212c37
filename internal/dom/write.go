package dom

import (
	"slices"
	"strings"
)

var (
	textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#xD;")
	attrEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\r", "&#xD;", "\n", "&#xA;", "\t", "&#x9;")
)

// QName returns the name as it is written, with its prefix.
func (n *Node) QName() string {
	if n.Prefix == "" {
		return n.Name.Local
	}
	return n.Prefix + ":" + n.Name.Local
}

// String returns the node as XML, with every namespace that its names use declared.
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	var w writer
	w.node(n)
	return w.String()
}

// Content returns the children as XML.
func (n *Node) Content() string {
	if n == nil {
		return ""
	}
	var w writer
	w.children(n)
	return w.String()
}

type writer struct {
	strings.Builder
	inScope []Binding
}

func (w *writer) write(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

func (w *writer) children(n *Node) {
	for _, child := range n.Children {
		w.node(child)
	}
}

func (w *writer) node(n *Node) {
	switch n.Kind {
	case Document:
		w.children(n)
	case Element:
		w.element(n)
	case Attribute:
		w.attr(n.QName(), n.Value)
	case Text:
		w.write(textEscaper.Replace(n.Value))
	case Comment:
		w.write("<!--", n.Value, "-->")
	case Instruction:
		w.write("<?", strings.TrimSuffix(n.Name.Local+" "+n.Value, " "), "?>")
	}
}

func (w *writer) element(n *Node) {
	outer := len(w.inScope)
	w.write("<", n.QName())
	for _, binding := range n.Namespaces {
		if binding.Prefix != n.Prefix {
			w.declare(binding)
		}
	}
	w.declare(Binding{n.Prefix, n.Name.Space})
	for _, attr := range n.Attrs {
		if attr.Prefix != "" {
			w.declare(Binding{attr.Prefix, attr.Name.Space})
		}
		w.node(attr)
	}
	if len(n.Children) == 0 {
		w.write("/>")
	} else {
		w.write(">")
		w.children(n)
		w.write("</", n.QName(), ">")
	}
	w.inScope = w.inScope[:outer]
}

func (w *writer) attr(name, value string) { w.write(" ", name, `="`, attrEscaper.Replace(value), `"`) }

func (w *writer) declare(binding Binding) {
	if binding.Prefix == "xml" || w.uriOf(binding.Prefix) == binding.URI {
		return
	}
	w.inScope = append(w.inScope, binding)
	w.attr(strings.TrimSuffix("xmlns:"+binding.Prefix, ":"), binding.URI)
}

func (w *writer) uriOf(prefix string) string {
	for _, binding := range slices.Backward(w.inScope) {
		if binding.Prefix == prefix {
			return binding.URI
		}
	}
	return ""
}
