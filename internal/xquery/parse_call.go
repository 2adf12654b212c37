package xquery

import (
	"slices"
	"strings"

	"ketch/internal/dom"
)

var reservedNames = strings.Fields(`array attribute comment document-node element empty-sequence function if item map
	namespace-node node processing-instruction schema-attribute schema-element switch text typeswitch`)

func (p *parser) atCall() bool {
	start := p.next()
	reserved := slices.Contains(reservedNames, p.rawQName())
	p.pos = start
	if p.afterName("#") {
		panic(unsupported("a function as a value"))
	}
	return !reserved && p.afterName("(")
}

// call parses a function call, after any argument that an arrow supplies.
func (p *parser) call(args ...expr) expr {
	at, name := p.next(), p.name(fnNamespace)
	if name.Space == fnNamespace && slices.Contains(externalFunctions, name.Local) {
		p.pos = at
		panic(externalAccess(name.String()))
	}
	if p.expect("("); !p.accept(")") {
		for more := true; more; more = p.accept(",") {
			if p.peek("?") {
				panic(unsupported("a function as a value"))
			}
			args = append(args, p.single())
		}
		p.expect(")")
	}
	e := expr(literal{})
	if err := attempt(func() { e = p.bind(at, name, args) }); err != nil && p.badCall == nil {
		p.badCall, p.badCallAt = err, at
	}
	return e
}

func (p *parser) bind(at int, name qname, args []expr) expr {
	if t := typeNamed(name.Name); t > xsAnyAtomic {
		checkArity(name, len(args), 1, 1)
		return castExpr(at, args[0], maybe(t), p.scope)
	}
	f, known := library[name.Name]
	if !known {
		panic(missingFunction(name))
	}
	if len(args) == 0 && f.implicit != noImplicit {
		args = p.implicitArguments(at, f.implicit)
	}
	checkArity(name, len(args), len(f.params)-f.optional, f.maxArity())
	if f.check != nil {
		f.check(args)
	}
	e := f.call(at, name.String()+"()", args)
	if f.isTest {
		return test{e}
	}
	return e
}

func (p *parser) implicitArguments(at int, kind implicit) []expr {
	switch kind {
	case implicitPosition:
		p.uses.position++
		return nil
	case implicitString:
		return []expr{library[dom.Name{Space: fnNamespace, Local: "string"}].call(at, "string()", []expr{p.contextItem(at)})}
	}
	return []expr{p.contextItem(at)}
}

func checkArity(name qname, given, least, most int) {
	switch {
	case given < least:
		panic(newError("XPST0017", "%s() is given too few arguments: it needs %d", name, least))
	case given > most:
		panic(newError("XPST0017", "%s() is given too many arguments: it takes %d", name, most))
	}
}

func missingFunction(name qname) *Error {
	if name.Space == fnNamespace && slices.Contains(unsupportedFunctions, name.Local) || isUnsupportedType(name) ||
		name.Space == predeclared["map"] || name.Space == predeclared["array"] {
		return newError("XPST0017", "the function %s() is not supported", name).because(ErrUnsupported)
	}
	return newError("XPST0017", "there is no function %s()", name).because(ErrUnknownFunction)
}
