package xquery

import (
	"math"
	"slices"

	"ketch/internal/dom"
)

// kindTest returns nil if no test such as text() comes next.
func (p *parser) kindTest() *nodeTest {
	if p.refuse(unsupportedItemTypes); p.accept("node", "(", ")") {
		return &nodeTest{}
	}
	for kind, name := range kindNames {
		if p.accept(name, "(") {
			t := &nodeTest{byKind: true, kind: dom.Kind(kind)}
			if !p.peek(")") {
				p.kindTestName(t)
			}
			p.expect(")")
			return t
		}
	}
	return nil
}

func (p *parser) kindTestName(t *nodeTest) {
	switch t.kind {
	case dom.Document:
		if p.peek("element", "(") || p.peek("schema-element", "(") {
			panic(unsupported("a test of a document's element"))
		}
	case dom.Instruction:
		if t.byLocal = true; !p.atString() {
			t.name.Local = p.rawName()
		} else if t.name.Local = trimSpace(p.stringLiteral()); !dom.IsName(t.name.Local) {
			panic(newError("XPTY0004", "%.60q is not a valid name", t.name.Local))
		}
	case dom.Element, dom.Attribute:
		if !p.accept("*") {
			t.name, t.bySpace, t.byLocal = p.name(p.defaultSpace(t.kind)).Name, true, true
		}
		if p.peek(",") {
			panic(unsupported("a test of a node's schema type"))
		}
	}
}

func (p *parser) sequenceType() sequenceType {
	if p.accept("empty-sequence", "(", ")") {
		return sequenceType{}
	}
	t := one(notAtomic)
	if !p.accept("item", "(", ")") {
		if t.node = p.kindTest(); t.node == nil {
			t.atomic = p.atomicType()
		}
	}
	switch p.acceptOne("?", "*", "+") {
	case "?":
		t.min = 0
	case "*":
		t.min, t.max = 0, math.MaxInt
	case "+":
		t.max = math.MaxInt
	}
	return t
}

func (p *parser) atomicType() atomicType {
	at, name := p.next(), p.name(p.defaultSpace(dom.Element))
	t := typeNamed(name.Name)
	switch {
	case p.peek("("):
		panic(p.errorAt(at, "XPST0003", "%s() is not a type that can stand here", name))
	case isUnsupportedType(name):
		p.pos = at
		panic(unsupported("the type " + name.String()))
	case t == notAtomic:
		panic(p.errorAt(at, "XPST0051", "there is no atomic type %s", name))
	}
	return t
}

func isUnsupportedType(name qname) bool {
	return name.Space == xsNamespace && slices.Contains(unsupportedTypes, name.Local)
}

func (p *parser) castTarget() sequenceType {
	switch at, t := p.next(), p.atomicType(); {
	case t == xsAnyAtomic:
		panic(p.errorAt(at, "XPST0080", "nothing can be cast to %s", t))
	case p.accept("?"):
		return maybe(t)
	default:
		return one(t)
	}
}
