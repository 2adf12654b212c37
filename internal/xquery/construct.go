package xquery

import (
	"strconv"
	"strings"

	"ketch/internal/dom"
)

// constructor makes a node that nothing else refers to, so that its parent
// need not copy it.
type constructor func(*run) *dom.Node

func (c constructor) eval(r *run) Sequence { return Sequence{node{c(r)}} }

// nameSource gives the name of a new node.
type nameSource func(*run) qname

func fixedName(name qname) nameSource { return func(*run) qname { return name } }

func computedName(at int, kind dom.Kind, e expr, scope namespaces) nameSource {
	return func(r *run) qname {
		item := r.convert(r.evalAt(at, e), one(xsAnyAtomic), "a computed name")[0]
		switch name, isName := item.(qname); {
		case isName && kind != dom.Instruction:
			return name
		case item.kind() != xsString && item.kind() != xsUntyped:
			panic(newError("XPTY0004", "%s cannot be a name", describe(item)))
		case kind == dom.Instruction:
			return qname{Name: dom.Name{Local: trimSpace(item.String())}}
		}
		if braced, ok := strings.CutPrefix(trimSpace(item.String()), "Q{"); ok {
			if uri, local, _ := strings.Cut(braced, "}"); dom.IsName(local) && !strings.Contains(uri, "{") {
				return qname{Name: dom.Name{Space: normalizeSpace(uri), Local: local}}
			}
		}
		return r.resolve(scope, item.String(), kind == dom.Element, "XQDY0074", "XQDY0074")
	}
}

func (r *run) newNode(kind dom.Kind, name qname) *dom.Node {
	r.spend(nodeSteps)
	return &dom.Node{Kind: kind, Name: name.Name, Prefix: name.prefix}
}

func bindingOf(n *dom.Node) dom.Binding { return dom.Binding{Prefix: n.Prefix, URI: n.Name.Space} }

// containerConstructor makes an element or a document.
func containerConstructor(at int, kind dom.Kind, name nameSource, scope namespaces, parts []expr) constructor {
	return func(r *run) *dom.Node {
		c := content{run: r, parent: r.newNode(kind, name(r))}
		if n := c.parent; kind == dom.Element {
			if r.at = at; bindingOf(n).Reserved() {
				panic(newError("XQDY0096", "the element name %s is reserved", n.QName()))
			}
			n.Namespaces = scope
			c.declare(n.Prefix, n.Name.Space)
		}
		for _, part := range parts {
			c.add(at, part)
		}
		c.flushText()
		return c.parent
	}
}

// content fills a new element or document.
type content struct {
	*run
	parent    *dom.Node
	text      []string // waits to become one text node
	attrNames map[dom.Name]bool
}

func (c *content) declare(prefix, uri string) {
	scope := namespaces(c.parent.Namespaces)
	c.spend(len(scope))
	if i := scope.index(prefix); prefix != "xml" && (i < 0 && uri != "" || i >= 0 && scope[i].URI != uri) {
		c.spend(entrySteps * len(scope))
		c.parent.Namespaces = scope.with(prefix, uri)
	}
}

func (c *content) add(at int, part expr) {
	if construct, ok := part.(constructor); ok {
		n := construct(c.run)
		c.at = at
		c.addNode(n, func(fresh *dom.Node) *dom.Node { return fresh })
		return
	}
	items := c.evalAt(at, part)
	for i, item := range items {
		if n, ok := item.(node); ok {
			c.addNode(n.Node, c.copyOf)
			continue
		}
		if i > 0 && isAtomic(items[i-1]) {
			c.addText(" ")
		}
		c.addText(item.String())
	}
}

func (c *content) addNode(n *dom.Node, own func(*dom.Node) *dom.Node) {
	switch c.spend(1); n.Kind {
	case dom.Document:
		for _, child := range n.Children {
			c.addNode(child, own)
		}
	case dom.Text:
		c.addText(n.Value)
	case dom.Attribute:
		c.addAttribute(own(n))
	default:
		c.flushText()
		c.parent.Append(own(n))
	}
}

func (c *content) addText(s string) {
	if c.spendOnText(len(s)); s != "" {
		c.spend(itemSteps)
		c.text = append(c.text, s)
	}
}

func (c *content) flushText() {
	if len(c.text) > 0 {
		c.spend(nodeSteps)
		c.parent.AppendText(strings.Join(c.text, ""))
		c.text = c.text[:0]
	}
}

func (c *content) addAttribute(attr *dom.Node) {
	switch {
	case c.parent.Kind == dom.Document:
		panic(newError("XPTY0004", "a document cannot have the attribute %s", attr.QName()))
	case len(c.parent.Children)+len(c.text) > 0:
		panic(newError("XQTY0024", "the attribute %s comes after other content of <%s>", attr.QName(), c.parent.QName()))
	case c.attrNames[attr.Name]:
		panic(newError("XQDY0025", "<%s> is given the attribute %s twice", c.parent.QName(), attr.QName()))
	case c.attrNames == nil:
		c.attrNames = map[dom.Name]bool{}
	}
	if attr.Name.Space != "" {
		attr.Prefix = c.freePrefix(attr.Prefix, attr.Name.Space)
		c.declare(attr.Prefix, attr.Name.Space)
	}
	c.attrNames[attr.Name] = true
	attr.Parent = c.parent
	c.parent.Attrs = append(c.parent.Attrs, attr)
}

// freePrefix returns the wanted prefix, unless the element uses it for another namespace.
func (c *content) freePrefix(wanted, uri string) string {
	for prefix, n := wanted, 1; ; prefix, n = wanted+"_"+strconv.Itoa(n), n+1 {
		c.spend(len(c.parent.Namespaces))
		if bound, taken := c.parent.Resolve(prefix); !taken || bound == uri {
			return prefix
		}
	}
}

// copyOf keeps the namespaces in scope, because text such as an xsi:type may use them.
func (r *run) copyOf(n *dom.Node) *dom.Node {
	r.walk(descendantOrSelfAxis, n, func(inner *dom.Node) bool {
		r.spend(nodeSteps*(1+len(inner.Attrs)) + entrySteps*len(inner.Namespaces))
		return true
	})
	for outer := n.Parent; outer != nil; outer = outer.Parent {
		r.spend(1 + entrySteps*len(outer.Namespaces))
	}
	clone := n.Clone()
	clone.Namespaces = n.InScope()
	return clone
}

// leafConstructor makes an attribute, a comment or a processing instruction.
func leafConstructor(at int, kind dom.Kind, name nameSource, parts []expr) constructor {
	return func(r *run) *dom.Node {
		n := r.newNode(kind, name(r))
		values := make([]string, len(parts))
		for i, part := range parts {
			values[i] = r.atomize(r.evalAt(at, part)).Text()
		}
		n.Value, r.at = strings.Join(values, ""), at
		switch kind {
		case dom.Attribute:
			finishAttribute(n)
		case dom.Comment:
			if strings.Contains(n.Value+"-", "--") {
				panic(newError("XQDY0072", "a comment cannot hold -- or end with -"))
			}
		case dom.Instruction:
			finishInstruction(n)
		}
		return n
	}
}

func finishAttribute(n *dom.Node) {
	switch {
	case n.Prefix == "" && n.Name.Space == dom.XMLNamespace:
		n.Prefix = "xml"
	case n.Prefix == "" && n.Name.Space != "":
		n.Prefix = "ns"
	}
	if n.QName() == "xmlns" || bindingOf(n).Reserved() {
		panic(newError("XQDY0044", "the attribute name %s is reserved", n.QName()))
	}
	if n.QName() == "xml:id" {
		n.Value = normalizeSpace(n.Value)
	}
}

func finishInstruction(n *dom.Node) {
	switch {
	case !dom.IsName(n.Name.Local):
		panic(newError("XQDY0041", "%.60q is not a valid name", n.Name.Local))
	case strings.EqualFold(n.Name.Local, "xml"):
		panic(newError("XQDY0064", "a processing instruction cannot be named xml"))
	case strings.Contains(n.Value, "?>"):
		panic(newError("XQDY0026", "a processing instruction cannot hold ?>"))
	}
	n.Value = strings.TrimLeftFunc(n.Value, isSpace)
}

func textConstructor(at int, e expr) expr {
	return computed(func(r *run) Sequence {
		items := r.atomize(r.evalAt(at, e))
		if len(items) == 0 {
			return nil
		}
		n := r.newNode(dom.Text, qname{})
		n.Value = items.Text()
		return Sequence{node{n}}
	})
}
