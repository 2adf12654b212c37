package xquery

import (
	"slices"
	"strings"

	"ketch/internal/dom"
)

type parser struct {
	scanner
	scope     namespaces
	variables []declaration // in scope, innermost last
	slots     int
	depth     int
	loops     int // constructs around this place that may repeat it
	uses      usage

	// unknown is the first function that Ketch lacks. Parsing goes on past it,
	// because a later call may be one that reads a file.
	unknown   *Error
	unknownAt int
}

// usage counts what the expressions parsed so far depend on. If a count is the
// same before and after an expression, it does not depend on that.
type usage struct {
	item, position int // of the focus
	root           int // of the focus's document
	local          int // variables, and the identity of new nodes
}

func newParser(source string) *parser {
	return &parser{scanner: scanner{source: lineEnds.Replace(source)}}
}

func (p *parser) query() (body expr) {
	if len(p.source) > maxSource {
		panic(newError(limitCode, "the query is longer than %d KB", maxSource>>10))
	}
	if at := dom.IndexNonChar(p.source); at >= 0 {
		panic(p.errorAt(at, "XPST0003", "the query holds a character that XML does not allow"))
	}
	err := attempt(func() {
		p.refuse(prologs)
		if body = p.expr(); p.next() < len(p.source) {
			panic(p.expected("an operator or the end"))
		}
	})
	if err != nil && err.reason != ErrExternalAccess && (err.reason == ErrUnsupported || p.unknown != nil) {
		p.refuseExternalCallInRest()
	}
	if p.unknown != nil && (err == nil || err.reason != ErrExternalAccess) {
		p.pos, err = p.unknownAt, p.unknown
	}
	if err != nil {
		panic(err)
	}
	return body
}

// nested guards the recursion of the parser, and so that of evaluation.
func (p *parser) nested(parse func() expr) expr {
	if p.depth++; p.depth > maxNesting {
		panic(newError(limitCode, "expressions nest more than %d deep", maxNesting))
	}
	e := parse()
	p.depth--
	return e
}

// refocused parses an expression that has a focus of its own, and tells what it uses.
func (p *parser) refocused(parse func() expr) (e expr, uses usage) {
	before := p.uses
	p.loops++
	e = parse()
	p.loops--
	uses = usage{p.uses.item - before.item, p.uses.position - before.position, p.uses.root - before.root, p.uses.local - before.local}
	p.uses.item, p.uses.position = before.item, before.position
	return e, uses
}

func (p *parser) expr() expr {
	parts := []expr{p.single()}
	for p.accept(",") {
		parts = append(parts, p.single())
	}
	return sequenceOf(parts)
}

// enclosed parses what follows an opening bracket, up to its closing one.
func (p *parser) enclosed(closing string) expr {
	if p.accept(closing) {
		return literal{}
	}
	e := p.expr()
	p.expect(closing)
	return e
}

func (p *parser) single() expr {
	return p.nested(func() expr {
		switch p.refuse(unsupportedExprs); {
		case p.peek("for", "$"), p.peek("let", "$"):
			return p.flwor()
		case p.peek("some", "$"), p.peek("every", "$"):
			return p.quantified()
		case p.accept("if", "("):
			return p.conditional()
		case p.accept("switch", "("):
			return p.switchExpr()
		}
		return p.binary(0)
	})
}

// level is the binary operators of one precedence.
type level struct {
	operators []string // one that starts another comes after it
	chains    bool
	build     func(at int, op string, left, right expr) expr
}

var levels = []level{
	{[]string{"or"}, true, func(at int, _ string, a, b expr) expr { return test{logical(at, true, a, b)} }},
	{[]string{"and"}, true, func(at int, _ string, a, b expr) expr { return test{logical(at, false, a, b)} }},
	{strings.Fields("<< >> <= >= != = < > eq ne lt le gt ge is"), false, comparison},
	{[]string{"||"}, true, func(at int, _ string, a, b expr) expr { return concatFunction.call(at, "||", []expr{a, b}) }},
	{[]string{"to"}, false, func(at int, _ string, a, b expr) expr { return integerRange(at, a, b) }},
	{[]string{"+", "-"}, true, arithmetic},
	{[]string{"*", "div", "idiv", "mod"}, true, arithmetic},
	{[]string{"union", "|"}, true, setOperation},
	{[]string{"intersect", "except"}, true, setOperation},
}

// test is an expression that never gives a number, so as a predicate it is no position.
type test struct{ expr }

var (
	generalOperators = map[string]outcome{"=": equal, "!=": notEqual, "<": less, "<=": less | equal, ">": greater, ">=": greater | equal}
	valueOperators   = map[string]outcome{"eq": equal, "ne": notEqual, "lt": less, "le": less | equal, "gt": greater, "ge": greater | equal}
	nodeOperators    = map[string]outcome{"is": equal, "<<": less, ">>": greater}
)

func comparison(at int, name string, left, right expr) expr {
	if op, ok := generalOperators[name]; ok {
		return test{generalComparison(at, op, left, right)}
	}
	if op, ok := valueOperators[name]; ok {
		return test{valueComparison(at, op, left, right)}
	}
	return test{nodeComparison(at, nodeOperators[name], left, right)}
}

func (p *parser) binary(precedence int) expr {
	if precedence == len(levels) {
		return p.typed()
	}
	l := levels[precedence]
	left := p.binary(precedence + 1)
	for {
		at, op := p.next(), p.acceptOne(l.operators...)
		if op == "" || op == "|" && p.raw("|") {
			p.pos = at
			return left
		}
		if left = l.build(at, op, left, p.binary(precedence+1)); !l.chains {
			return left
		}
	}
}

// typed parses an operand with any arrows, casts and type tests after it.
func (p *parser) typed() expr {
	e := p.unary()
	for p.accept("=>") {
		if p.peek("$") || p.peek("(") {
			panic(unsupported("a function as a value"))
		}
		e = p.call(e)
	}
	if at := p.next(); p.accept("cast", "as") {
		e = castExpr(at, e, p.castTarget(), p.scope)
	}
	if at := p.next(); p.accept("castable", "as") {
		e = test{castable(at, e, p.castTarget(), p.scope)}
	}
	if at := p.next(); p.accept("treat", "as") {
		e = asserted(at, e, p.sequenceType(), "XPDY0050")
	}
	if p.accept("instance", "of") {
		e = test{instanceOf(e, p.sequenceType())}
	}
	return e
}

func (p *parser) unary() expr {
	at, negative := p.next(), false
	for sign := p.acceptOne("-", "+"); sign != ""; sign = p.acceptOne("-", "+") {
		negative = negative != (sign == "-")
	}
	if p.pos == at {
		return p.simpleMap()
	}
	return signed(at, negative, p.simpleMap())
}

func (p *parser) simpleMap() expr {
	e := p.hoistedPath()
	for !p.peek("!=") && p.accept("!") {
		left := e
		right, _ := p.refocused(p.hoistedPath)
		e = computed(func(r *run) Sequence { return r.flatMap(r.eval(left), right) })
	}
	return e
}

// primary returns nil if what comes next can only be an axis step.
func (p *parser) primary() expr {
	if number := p.number(); number != nil {
		return literal{number}
	}
	switch p.refuse(unsupportedPrimaries); {
	case p.atString():
		return literal{str(p.stringLiteral())}
	case p.accept("$"):
		return p.variableReference()
	case p.accept("("):
		return p.enclosed(")")
	case p.accept("ordered", "{"), p.accept("unordered", "{"):
		return p.enclosed("}")
	case p.peek("<"):
		return p.directConstructor()
	case !p.peek("..") && p.peek("."):
		at := p.pos
		p.pos++
		return p.contextItem(at)
	case p.atCall():
		return p.call()
	}
	return p.computedConstructor()
}

func (p *parser) contextItem(at int) expr {
	p.uses.item++
	return computed(func(r *run) Sequence {
		r.at = at
		return Sequence{r.contextItem()}
	})
}

func (p *parser) variableReference() expr {
	at, name := p.next(), p.name("")
	p.uses.local++
	for _, declared := range slices.Backward(p.variables) {
		if declared.name == name.Name {
			return variable(declared.slot)
		}
	}
	panic(p.errorAt(at, "XPST0008", "the variable $%s is not declared", name))
}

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
