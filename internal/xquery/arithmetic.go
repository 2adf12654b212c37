package xquery

import (
	"math"
	"strconv"
)

type operator string

const (
	add         operator = "+"
	subtract    operator = "-"
	multiply    operator = "*"
	divide      operator = "div"
	divideWhole operator = "idiv"
	modulo      operator = "mod"
)

// onAtoms makes an operation that is empty if either operand is.
func onAtoms(at int, left, right expr, do func(r *run, a, b Item) Sequence) expr {
	return computed(func(r *run) Sequence {
		a := r.optionalAtom(r.evalAt(at, left))
		b := r.optionalAtom(r.evalAt(at, right))
		if a == nil || b == nil {
			return nil
		}
		return do(r, a, b)
	})
}

func arithmetic(at int, op string, left, right expr) expr {
	return onAtoms(at, left, right, func(r *run, a, b Item) Sequence {
		return Sequence{r.calculate(untypedAsDouble(a), operator(op), untypedAsDouble(b))}
	})
}

func signed(at int, negative bool, operand expr) expr {
	factor := integer(1)
	if negative {
		factor = integer(-1)
	}
	return onAtoms(at, operand, literal{factor}, func(r *run, a, factor Item) Sequence {
		if a = untypedAsDouble(a); !a.kind().is(xsNumeric) {
			panic(newError("XPTY0004", "a sign needs a number, not %s", describe(a)))
		}
		return Sequence{r.calculate(a, multiply, factor)}
	})
}

func integerRange(at int, from, to expr) expr {
	return onAtoms(at, from, to, func(r *run, a, b Item) Sequence {
		first := r.convert(Sequence{a}, one(xsInteger), "to")[0].(*decimal)
		last := r.convert(Sequence{b}, one(xsInteger), "to")[0].(*decimal)
		count := max(0, last.apply(subtract, first).clamped()+1)
		r.spend(count * (itemSteps + numberSteps + weight(first)))
		numbers, step := make(Sequence, count), integer(1)
		for i, next := 0, first.as(xsInteger); i < count; i, next = i+1, next.apply(add, step) {
			numbers[i] = next
		}
		return numbers
	})
}

func (r *run) calculate(a Item, op operator, b Item) Item {
	r.spend(numberSteps + weight(a) + weight(b))
	var result Item
	switch a, b := promote(a, b); x := a.(type) {
	case *decimal:
		if y, ok := b.(*decimal); ok {
			return x.apply(op, y)
		}
	case floating:
		if y, ok := b.(floating); ok {
			return x.apply(op, y)
		}
	case duration:
		result = x.apply(op, b)
	case moment:
		result = r.applyToMoment(x, op, b)
	}
	if d, ok := b.(duration); ok && op == multiply && a.kind().is(xsNumeric) {
		result = d.apply(op, a)
	}
	if result == nil {
		panic(newError("XPTY0004", "%s cannot be applied to %s and %s", op, describe(a), describe(b)))
	}
	return result
}

// promote gives two numbers one representation, and leaves other values alone.
func promote(a, b Item) (Item, Item) {
	wider := min(a.kind(), b.kind())
	if (wider == xsDouble || wider == xsFloat) && a.kind().is(xsNumeric) && b.kind().is(xsNumeric) {
		return cast(a, wider), cast(b, wider)
	}
	return a, b
}

func (f floating) apply(op operator, other floating) Item {
	switch op {
	case add:
		return f.with(f.value + other.value)
	case subtract:
		return f.with(f.value - other.value)
	case multiply:
		return f.with(f.value * other.value)
	case divide:
		return f.with(f.value / other.value)
	case modulo:
		return f.with(math.Mod(f.value, other.value))
	}
	if other.value == 0 {
		panic(divisionByZero())
	}
	quotient := f.with(f.value / other.value)
	if !quotient.finite() {
		panic(newError("FOAR0002", "%s idiv %s is not a whole number", f, other))
	}
	return cast(quotient, xsInteger)
}

// exactly returns enough digits of a finite number to round it correctly.
func (f floating) exactly() *decimal {
	return parseDecimal(strconv.FormatFloat(f.value, 'e', 60, 64), xsDecimal)
}
