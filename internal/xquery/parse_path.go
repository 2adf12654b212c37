package xquery

import (
	"strings"

	"ketch/internal/dom"
)

// hoistedPath parses a path, which within a loop may need evaluating only once.
func (p *parser) hoistedPath() expr {
	at, before := p.next(), p.uses
	e := p.path()
	if p.loops > 0 && p.uses.root > before.root && p.uses == (usage{before.item, before.position, p.uses.root, before.local}) {
		return invariant(at, e)
	}
	return e
}

func (p *parser) path() expr {
	at := p.next()
	var start expr
	if p.peek("/") {
		p.uses.root++
		start = documentRoot(at)
		if p.pos++; !strings.HasPrefix(p.rest(), "/") && !p.atStep() {
			return start
		}
		p.pos = at
	} else {
		start = p.step()
	}
	var steps []expr
	for slash := p.acceptOne("//", "/"); slash != ""; slash = p.acceptOne("//", "/") {
		step, _ := p.refocused(p.step)
		if s, ok := step.(*axisStep); slash == "//" && ok && s.axis == childAxis && !s.positional() {
			s.axis = descendantAxis
		} else if slash == "//" {
			steps = append(steps, &axisStep{at: at, axis: descendantOrSelfAxis})
		}
		steps = append(steps, step)
	}
	if len(steps) == 0 {
		return start
	}
	return path(at, start, steps)
}

// atStep tells a path that starts with "/" from the root alone.
func (p *parser) atStep() bool {
	rest := p.source[p.next():]
	return rest != "" && !p.peek("<=") && !p.peek("<<") &&
		(dom.NameLength(rest) > 0 || strings.ContainsAny(rest[:1], `*@.$([<"'0123456789`))
}

func (p *parser) step() expr {
	if e := p.primary(); e != nil {
		predicates := p.predicates()
		if p.refuse(unsupportedPostfixes); len(predicates) == 0 {
			return e
		}
		return filtered(e, predicates)
	}
	p.uses.item++
	s := &axisStep{at: p.next(), axis: parentAxis}
	if !p.accept("..") {
		s.axis = p.axis()
		s.test = p.nodeTest(s.axis)
	}
	s.predicates = p.predicates()
	return s
}

func (p *parser) axis() axis {
	switch at := p.next(); {
	case p.accept("@"), p.peek("attribute", "("):
		return attributeAxis
	case p.afterName("::"):
		name := p.rawQName()
		a, known := axes[name]
		if p.expect("::"); !known {
			panic(p.errorAt(at, "XPST0003", "XQuery has no axis %s", name))
		}
		return a
	}
	return childAxis
}

func (p *parser) predicates() []predicate {
	var predicates []predicate
	for p.accept("[") {
		at := p.next()
		e, uses := p.refocused(p.expr)
		p.expect("]")
		_, isTest := e.(test)
		_, isStep := e.(*axisStep)
		predicates = append(predicates, predicate{
			at: at, test: e, fixed: uses.item+uses.position+uses.root == 0, positional: uses.position > 0 || !isTest && !isStep,
		})
	}
	return predicates
}

func (p *parser) nodeTest(a axis) nodeTest {
	if t := p.kindTest(); t != nil {
		return *t
	}
	t := nodeTest{byKind: true, kind: dom.Element}
	if a == attributeAxis {
		t.kind = dom.Attribute
	}
	at := p.next()
	if p.raw("*") {
		if t.byLocal = strings.HasPrefix(p.rest(), ":") && dom.NameLength(p.rest()[1:]) > 0; t.byLocal {
			p.pos++
			t.name.Local = p.rawName()
		}
		return t
	}
	t.bySpace = true
	if p.raw("Q{") {
		if t.name.Space = p.bracedURI(); p.raw("*") {
			return t
		}
	} else if prefix := p.rawName(); prefix == "" {
		panic(p.expected("a value or a path"))
	} else if p.raw(":*") {
		t.name.Space = p.namespace(at, prefix)
		return t
	}
	p.pos = at
	t.name, t.byLocal = p.name(p.defaultSpace(t.kind)).Name, true
	return t
}
