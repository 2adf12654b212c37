package xquery

import (
	"strings"

	"ketch/internal/dom"
)

// name reads a name, which is in defaultSpace if it has no prefix.
func (p *parser) name(defaultSpace string) qname {
	at := p.next()
	if p.raw("Q{") {
		name := dom.Name{Space: p.bracedURI(), Local: p.rawName()}
		if name.Local == "" {
			panic(p.expected("a name"))
		}
		return qname{Name: name}
	}
	written := p.rawQName()
	if written == "" {
		panic(p.expected("a name"))
	}
	return p.resolved(at, written, defaultSpace)
}

func (p *parser) resolved(at int, written, defaultSpace string) qname {
	name := splitName(written, "XPST0003")
	if name.Space = defaultSpace; name.prefix != "" {
		name.Space = p.namespace(at, name.prefix)
	}
	return name
}

func (p *parser) namespace(at int, prefix string) string {
	uri, declared := p.scope.lookup(prefix)
	if !declared {
		panic(p.errorAt(at, "XPST0081", "the prefix %s is not declared", prefix))
	}
	return uri
}

// defaultSpace is the namespace of a node's name that has no prefix.
func (p *parser) defaultSpace(kind dom.Kind) string {
	if kind != dom.Element {
		return ""
	}
	return p.namespace(p.pos, "")
}

func (p *parser) bracedURI() string {
	var uri strings.Builder
	for !p.raw("}") {
		if p.rest() == "" || p.rest()[0] == '{' {
			panic(p.expected(`"}"`))
		}
		uri.WriteString(p.rawChar())
	}
	return normalizeSpace(uri.String())
}

// afterName reports whether a name comes next, and then a token.
func (p *parser) afterName(token string) bool {
	start := p.next()
	if p.raw("Q{") {
		p.bracedURI()
	}
	found := p.rawQName() != "" && p.peek(token)
	p.pos = start
	return found
}
