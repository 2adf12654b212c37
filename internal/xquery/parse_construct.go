package xquery

import (
	"slices"
	"strings"

	"ketch/internal/dom"
)

var constructorKinds = map[string]dom.Kind{
	"document": dom.Document, "element": dom.Element, "attribute": dom.Attribute,
	"text": dom.Text, "comment": dom.Comment, "processing-instruction": dom.Instruction,
}

// computedConstructor returns nil if none comes next.
func (p *parser) computedConstructor() expr {
	at, keyword := p.next(), p.rawQName()
	kind, known := constructorKinds[keyword]
	named := kind == dom.Element || kind == dom.Attribute || kind == dom.Instruction
	if keyword == "namespace" && (p.peek("{") || p.afterName("{")) {
		panic(unsupported("a namespace constructor"))
	}
	if !known || !p.peek("{") && (!named || !p.afterName("{")) {
		p.pos = at
		return nil
	}
	p.uses.local++
	name := fixedName(qname{})
	if named {
		name = p.constructorName(kind)
	}
	p.expect("{")
	switch body := p.enclosed("}"); kind {
	case dom.Document, dom.Element:
		return containerConstructor(at, kind, name, p.scope, []expr{body})
	case dom.Text:
		return textConstructor(at, body)
	default:
		return leafConstructor(at, kind, name, []expr{body})
	}
}

func (p *parser) constructorName(kind dom.Kind) nameSource {
	switch at := p.next(); {
	case p.accept("{"):
		e := p.expr()
		p.expect("}")
		return computedName(at, kind, e, p.scope)
	case kind == dom.Instruction:
		return fixedName(qname{Name: dom.Name{Local: p.rawName()}})
	}
	return fixedName(p.name(p.defaultSpace(kind)))
}

func (p *parser) directConstructor() expr {
	p.uses.local++
	switch at := p.pos; {
	case p.raw("<!--"):
		comment := p.rawUntil("--")
		if !p.raw(">") {
			panic(newError("XPST0003", "a comment cannot hold --"))
		}
		return leafConstructor(at, dom.Comment, fixedName(qname{}), []expr{literal{str(comment)}})
	case p.raw("<?"):
		target := p.rawName()
		if target == "" || strings.EqualFold(target, "xml") || !p.rawSpace() && !strings.HasPrefix(p.rest(), "?>") {
			panic(p.errorAt(at, "XPST0003", "a processing instruction needs a name other than xml"))
		}
		name := fixedName(qname{Name: dom.Name{Local: target}})
		return leafConstructor(at, dom.Instruction, name, []expr{literal{str(p.rawUntil("?>"))}})
	}
	return p.nested(p.directElement)
}

// directAttribute is an attribute as written. Its name is resolved once the
// whole tag is read, because a later attribute may declare its prefix.
type directAttribute struct {
	at    int
	name  string
	parts []expr
	fixed bool // has no enclosed expression
}

func (p *parser) directElement() expr {
	at, outer := p.pos, p.scope
	p.pos += len("<")
	tag := p.rawQName()
	if tag == "" {
		panic(p.expected("the name of an element"))
	}
	parts := p.attributeConstructors(p.directAttributes())
	name := p.resolved(at, tag, p.defaultSpace(dom.Element))
	if !p.raw("/>") {
		if !p.raw(">") {
			panic(p.expected(`">"`))
		}
		parts = append(parts, p.elementContent(at, tag)...)
	}
	e := containerConstructor(at, dom.Element, fixedName(name), p.scope, parts)
	p.scope = outer
	return e
}

// directAttributes brings namespace declarations into scope and returns the other attributes.
func (p *parser) directAttributes() []directAttribute {
	var attrs []directAttribute
	var declared []string
	for p.rawSpace() && dom.NameLength(p.rest()) > 0 {
		attr := p.directAttribute()
		if attr.name != "xmlns" && !strings.HasPrefix(attr.name, "xmlns:") {
			attrs = append(attrs, attr)
			continue
		}
		if slices.Contains(declared, attr.name) {
			panic(p.errorAt(attr.at, "XQST0071", "%s is declared twice", attr.name))
		}
		if slices.ContainsFunc(attrs, func(a directAttribute) bool { return !a.fixed }) {
			panic(unsupported("a namespace declaration after an attribute that holds an expression"))
		}
		declared = append(declared, attr.name)
		p.declareNamespace(attr)
	}
	return attrs
}

func (p *parser) declareNamespace(attr directAttribute) {
	if !attr.fixed {
		panic(p.errorAt(attr.at, "XQST0022", "a namespace cannot be computed"))
	}
	_, prefix, _ := strings.Cut(attr.name, ":")
	switch uri := normalizeSpace(Sequence(attr.parts[0].(literal)).Text()); {
	case dom.Binding{Prefix: prefix, URI: uri}.Reserved():
		panic(p.errorAt(attr.at, "XQST0070", "%s declares a reserved prefix or namespace", attr.name))
	case prefix != "" && uri == "":
		panic(p.errorAt(attr.at, "XQST0085", "%s needs a namespace", attr.name))
	default:
		p.scope = p.scope.with(prefix, uri)
	}
}

func (p *parser) attributeConstructors(attrs []directAttribute) []expr {
	var constructors []expr
	seen := map[dom.Name]bool{}
	for _, attr := range attrs {
		name := p.resolved(attr.at, attr.name, "")
		if seen[name.Name] {
			panic(p.errorAt(attr.at, "XQST0040", "the attribute %s is given twice", name))
		}
		seen[name.Name] = true
		constructors = append(constructors, leafConstructor(attr.at, dom.Attribute, fixedName(name), attr.parts))
	}
	return constructors
}

func (p *parser) directAttribute() directAttribute {
	attr := directAttribute{at: p.pos, fixed: true}
	attr.name = p.rawQName()
	p.rawSpace()
	hasValue := p.raw("=")
	if p.rawSpace(); !hasValue || !strings.HasPrefix(p.rest(), `"`) && !strings.HasPrefix(p.rest(), `'`) {
		panic(p.expected("a quoted value for " + attr.name))
	}
	quote := p.rawChar()
	var value strings.Builder
	for {
		switch {
		case p.rest() == "" || p.rest()[0] == '<':
			panic(p.expected("the end of the value of " + attr.name))
		case p.raw(quote + quote):
			value.WriteString(quote)
		case p.raw(quote):
			attr.parts = append(attr.parts, literal{str(value.String())})
			return attr
		case p.raw("\t"), p.raw("\n"):
			value.WriteByte(' ')
		case p.rawOpeningBrace():
			attr.parts, attr.fixed = append(attr.parts, literal{str(value.String())}, p.enclosed("}")), false
			value.Reset()
		default:
			value.WriteString(p.contentChar())
		}
	}
}

func (p *parser) rawOpeningBrace() bool { return !strings.HasPrefix(p.rest(), "{{") && p.raw("{") }

// contentChar reads a character where braces are written twice.
func (p *parser) contentChar() string {
	switch {
	case p.raw("{{"):
		return "{"
	case p.raw("}}"):
		return "}"
	case p.rest()[0] == '}':
		panic(newError("XPST0003", "a } closes nothing; as text it is written }}"))
	}
	return p.rawChar()
}

func (p *parser) elementContent(at int, tag string) []expr {
	var parts []expr
	for {
		if value := p.contentText(); value != "" {
			parts = append(parts, literal{str(value)})
		}
		switch end := p.pos; {
		case p.rest() == "":
			panic(p.errorAt(at, "XPST0003", "<%s> is never closed", tag))
		case p.raw("{"):
			parts = append(parts, p.enclosed("}"))
		case p.raw("</"):
			if closing := p.rawQName(); closing != tag {
				panic(p.errorAt(end, "XQST0118", "<%s> is closed by </%s>", tag, closing))
			}
			if p.rawSpace(); !p.raw(">") {
				panic(p.expected(`">"`))
			}
			return parts
		default:
			parts = append(parts, p.directConstructor())
		}
	}
}

// contentText reads up to a tag or an enclosed expression. Text that is written
// as nothing but white space is layout, and is dropped.
func (p *parser) contentText() string {
	start := p.pos
	var value strings.Builder
	for {
		if p.raw("<![CDATA[") {
			value.WriteString(p.rawUntil("]]>"))
			continue
		}
		if rest := p.rest(); rest == "" || rest[0] == '<' || rest[0] == '{' && !strings.HasPrefix(rest, "{{") {
			break
		}
		value.WriteString(p.contentChar())
	}
	if trimSpace(p.source[start:p.pos]) == "" {
		return ""
	}
	return value.String()
}
