package xquery

import "strings"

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
