package xquery

import (
	"math"
	"strconv"

	"ketch/internal/xstime"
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
		return Sequence{r.calculate(untypedAs(xsDouble, a), operator(op), untypedAs(xsDouble, b))}
	})
}

func signed(at int, negative bool, operand expr) expr {
	factor := integer(1)
	if negative {
		factor = integer(-1)
	}
	return onAtoms(at, operand, literal{factor}, func(r *run, a, factor Item) Sequence {
		if a = untypedAs(xsDouble, a); !a.kind().is(xsNumeric) {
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
		r.spend(count * (numberSteps + weight(first)))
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

// amount returns the months of an xs:yearMonthDuration or else the seconds.
func (d duration) amount() *decimal {
	if d.typ == xsYearMonthDuration {
		return integer(d.Months)
	}
	return seconds(d.Seconds, d.Nanos)
}

func seconds(whole, nanos int64) *decimal {
	fraction := &decimal{typ: xsDecimal}
	fraction.SetFinite(nanos, -9)
	return fraction.apply(add, integer(whole))
}

// withAmount is the inverse of amount.
func (d duration) withAmount(amount *decimal) duration {
	if d.typ == xsYearMonthDuration {
		return duration{xstime.Duration{Months: within(amount.rounded(0, amount.halfCeiling()), xstime.MaxMonths)}, d.typ}
	}
	amount = amount.rounded(9, amount.halfCeiling())
	whole := amount.truncated()
	nanos := amount.apply(subtract, whole).apply(multiply, integer(1e9))
	return duration{xstime.Span(within(whole, xstime.MaxSeconds), within(nanos, 1e9)), d.typ}
}

func within(whole *decimal, limit int64) int64 {
	n, err := whole.Int64()
	if err != nil || n > limit || n < -limit {
		panic(durationOverflow())
	}
	return n
}

func durationOverflow() *Error { return newError("FODT0002", "the duration is too long") }

// apply returns nil if the operation is not defined.
func (d duration) apply(op operator, operand Item) Item {
	switch other, _ := operand.(duration); {
	case d.typ == xsDuration:
		return nil
	case other.typ == d.typ && (op == add || op == subtract):
		return d.withAmount(d.amount().apply(op, other.amount()))
	case other.typ == d.typ && op == divide:
		return d.amount().dividedBy(other.amount())
	case operand.kind().is(xsNumeric) && (op == multiply || op == divide):
		return d.scaled(op, operand)
	}
	if m, ok := operand.(moment); ok && op == add {
		return m.plus(d)
	}
	return nil
}

func (d duration) scaled(op operator, factor Item) duration {
	switch f := cast(factor, xsDouble).(floating); {
	case isNaN(f):
		panic(newError("FOCA0005", "a duration cannot be scaled by NaN"))
	case op == divide && !f.finite():
		return duration{typ: d.typ}
	case op == divide && f.value == 0, !f.finite():
		panic(durationOverflow())
	}
	return d.withAmount(d.amount().apply(op, cast(factor, xsDecimal).(*decimal)))
}

// applyToMoment returns nil if the operation is not defined.
func (r *run) applyToMoment(m moment, op operator, operand Item) Item {
	switch other := operand.(type) {
	case moment:
		if op == subtract && other.Form == m.Form {
			a, b := m.Instant(r.zone()), other.Instant(r.zone())
			return duration{xstime.Span(a.Unix()-b.Unix(), int64(a.Nanosecond()-b.Nanosecond())), xsDayTimeDuration}
		}
	case duration:
		switch op {
		case add:
			return m.plus(other)
		case subtract:
			return m.plus(duration{other.Negated(), other.typ})
		}
	}
	return nil
}

// plus returns nil if the operation is not defined.
func (m moment) plus(d duration) Item {
	if d.typ == xsDuration || d.typ == xsYearMonthDuration && m.Form == xstime.Time {
		return nil
	}
	m.Clock = d.AddTo(m.Clock)
	if m.Moment = m.As(m.Form); !m.InRange() {
		panic(newError("FODT0001", "the date is too far away"))
	}
	return m
}
