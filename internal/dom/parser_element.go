package dom

import "strings"

func (p *parser) element(parent *Node, depth int) error {
	start, outer := p.pos, len(p.shadowed)
	if depth > MaxDepth {
		return p.errorAt(start, "elements nest more than %d deep", MaxDepth)
	}
	p.line, p.counted = p.line+strings.Count(p.source[p.counted:start], "\n"), start
	element := p.newNode(Element, "", parent)
	p.pos += len("<")
	tag := p.qname()
	if tag == "" {
		return p.errorAt(start, "a < that starts no element must be written as &lt;")
	}
	element.setQName(tag)
	element.Line = p.line
	if err := p.attributes(element); err != nil {
		return err
	}
	empty := p.skip("/>")
	if !empty && !p.skip(">") {
		return p.errorAt(p.pos, "the tag <%s needs an attribute or a > here", tag)
	}
	if err := p.resolveNames(element); err != nil {
		return err
	}
	if !empty {
		if err := p.body(element, tag, depth); err != nil {
			return err
		}
	}
	p.restore(outer)
	p.waiting = append(p.waiting, element)
	return nil
}

func (n *Node) setQName(written string) {
	if prefix, local, prefixed := strings.Cut(written, ":"); prefixed {
		n.Prefix, written = prefix, local
	}
	n.Name.Local = written
}

// body reads the content and the end tag.
func (p *parser) body(element *Node, tag string, depth int) error {
	if err := p.content(element, depth); err != nil {
		return err
	}
	if !p.skip("</") {
		return p.errorAt(p.pos, "<%s> of line %d is never closed", tag, element.Line)
	}
	if closing := p.qname(); closing != tag {
		return p.errorAt(p.pos, "<%s> of line %d is closed by </%s>", tag, element.Line, closing)
	}
	if p.skipSpace(); !p.skip(">") {
		return p.errorAt(p.pos, "the tag </%s needs a > here", tag)
	}
	return nil
}

func (p *parser) attributes(element *Node) error {
	first := len(p.waiting)
	for p.skipSpace(); NameLength(p.rest()) > 0; p.skipSpace() {
		name := p.qname()
		value, err := p.attributeValue(name)
		if err != nil {
			return err
		}
		attr := p.newNode(Attribute, value, element)
		switch attr.setQName(name); {
		case name == "xmlns":
			element.Namespaces = append(element.Namespaces, Binding{"", value})
		case attr.Prefix == "xmlns":
			element.Namespaces = append(element.Namespaces, Binding{attr.Name.Local, value})
		default:
			p.waiting = append(p.waiting, attr)
		}
		if err := p.checkSize(); err != nil {
			return err
		}
	}
	element.Attrs, p.waiting = p.list(p.waiting[first:]), p.waiting[:first]
	return nil
}

// Line breaks and tabs in an attribute's value are spaces, unless they are escaped.
var attrSpace = strings.NewReplacer("\n", " ", "\t", " ")

func (p *parser) attributeValue(name string) (string, error) {
	p.skipSpace()
	hasValue := p.skip("=")
	if p.skipSpace(); !hasValue || !p.skip(`"`) && !p.skip(`'`) {
		return "", p.errorAt(p.pos, "the attribute %s needs a value in quotes", name)
	}
	start := p.pos
	written, _, closed := strings.Cut(p.rest(), p.source[start-1:start])
	if !closed || strings.Contains(written, "<") {
		return "", p.errorAt(start, "the value of the attribute %s is never closed, or holds a < that must be written as &lt;", name)
	}
	p.pos += len(written) + 1
	return p.unescape(attrSpace.Replace(written), start)
}

func (p *parser) resolveNames(element *Node) error {
	seen := map[Name]bool{}
	for _, binding := range element.Namespaces {
		name := Name{XMLNSNamespace, binding.Prefix}
		if seen[name] {
			return p.errorAt(p.pos, "the prefix %q is declared twice", binding.Prefix)
		}
		if binding.Prefix != "" && binding.URI == "" || binding.Reserved() {
			return p.errorAt(p.pos, "the prefix %q cannot stand for %q", binding.Prefix, binding.URI)
		}
		seen[name] = true
		p.bind(binding)
	}
	for _, attr := range element.Attrs {
		if attr.Prefix != "" {
			if err := p.resolveName(attr); err != nil {
				return err
			}
		}
		if seen[attr.Name] {
			return p.errorAt(p.pos, "the attribute %s is given twice", attr.QName())
		}
		seen[attr.Name] = true
	}
	return p.resolveName(element)
}

func (p *parser) resolveName(n *Node) error {
	if n.Name.Space = p.uris[n.Prefix]; n.Prefix == "xml" {
		n.Name.Space = XMLNamespace
	}
	if n.Name.Space == "" && n.Prefix != "" {
		return p.errorAt(p.pos, "the prefix of %s is not declared", n.QName())
	}
	return nil
}
