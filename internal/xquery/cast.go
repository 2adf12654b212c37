package xquery

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"ketch/internal/xstime"
)

var (
	integerSyntax = regexp.MustCompile(`^[+-]?\d+$`)
	decimalSyntax = regexp.MustCompile(`^[+-]?(?:\d+\.?\d*|\.\d+)$`)
)

func castExpr(at int, operand expr, target sequenceType, scope namespaces) expr {
	return computed(func(r *run) Sequence { return r.castSequence(r.evalAt(at, operand), target, scope) })
}

func castable(at int, operand expr, target sequenceType, scope namespaces) expr {
	return computed(func(r *run) Sequence {
		value := r.atomize(r.evalAt(at, operand))
		err := attempt(func() { r.castSequence(value, target, scope) })
		if err != nil {
			r.spend(200) // failing takes that long; and a query that has run out of steps fails here
		}
		return boolValue(err == nil)
	})
}

func (r *run) castSequence(value Sequence, target sequenceType, scope namespaces) Sequence {
	r.spend(4 * numberSteps)
	switch item := r.optionalAtom(value); {
	case item == nil && target.min == 0:
		return nil
	case item == nil:
		panic(newError("XPTY0004", "an empty sequence cannot be cast to %s", target.atomic))
	case target.atomic == xsQName && (item.kind() == xsString || item.kind() == xsUntyped):
		return Sequence{r.resolve(scope, item.String(), true, "FORG0001", "FONS0004")}
	default:
		return Sequence{cast(item, target.atomic)}
	}
}

func untypedAsDouble(item Item) Item {
	if item.kind() == xsUntyped {
		return cast(item, xsDouble)
	}
	return item
}

func cast(item Item, to atomicType) Item {
	var result Item
	switch from := item.kind(); {
	case from == to, from.is(xsNumeric) && to == xsNumeric:
		return item
	case to == xsNumeric:
		return cast(item, xsDouble)
	case to == xsString || to == xsUntyped:
		return text{item.String(), to}
	case from == xsString || from == xsUntyped:
		if result = parseAtom(trimSpace(item.String()), to); result == nil {
			panic(newError("FORG0001", "%.60q is not a valid %s", item, to))
		}
	default:
		if result = convertAtom(item, to); result == nil {
			panic(newError("XPTY0004", "%s cannot be cast to %s", describe(item), to))
		}
	}
	if d, ok := result.(*decimal); ok {
		if t := atomicTypes[to]; t.min != nil && d.Cmp(&t.min.Decimal) < 0 || t.max != nil && d.Cmp(&t.max.Decimal) > 0 {
			panic(newError("FORG0001", "%s is out of the range of %s", d, to))
		}
	}
	return result
}

// parseAtom returns nil for text that is not of the type.
func parseAtom(s string, to atomicType) Item {
	switch {
	case to == xsAnyURI:
		return text{normalizeSpace(s), to}
	case to == xsBoolean && (s == "true" || s == "1" || s == "false" || s == "0"):
		return boolean(s == "true" || s == "1")
	case to == xsDouble || to == xsFloat:
		return parseFloating(s, to)
	case to == xsDecimal && decimalSyntax.MatchString(s), to.is(xsInteger) && integerSyntax.MatchString(s):
		return parseDecimal(s, to)
	case to.is(xsDuration):
		return parseDuration(s, to)
	case to == xsDateTime || to == xsDate || to == xsTime:
		m, err := xstime.Parse(xstime.Form(to-xsDateTime), s)
		if err != nil {
			panic(timeError(err, "FODT0001"))
		}
		return moment{m}
	}
	return nil
}

func parseFloating(s string, to atomicType) Item {
	// Go also reads hexadecimal, underscores and "Infinity".
	if strings.Trim(s, "0123456789+-.eE") != "" && s != "NaN" && s != "INF" && s != "+INF" && s != "-INF" {
		return nil
	}
	f := floating{typ: to}
	var err error
	if f.value, err = strconv.ParseFloat(s, f.bits()); err != nil && f.finite() {
		return nil
	}
	return f
}

func parseDuration(s string, to atomicType) Item {
	d, err := xstime.ParseDuration(s)
	date, _, _ := strings.Cut(s, "T")
	switch {
	case err != nil:
		panic(timeError(err, "FODT0002"))
	case to == xsYearMonthDuration && strings.ContainsAny(s, "DT"), to == xsDayTimeDuration && strings.ContainsAny(date, "YM"):
		return nil
	}
	return duration{d, to}
}

func timeError(err error, overflowCode string) *Error {
	if errors.Is(err, xstime.ErrOutOfRange) {
		return newError(overflowCode, "%v", err)
	}
	return newError("FORG0001", "%v", err)
}

// convertAtom returns nil if there is no cast between the two types.
func convertAtom(item Item, to atomicType) Item {
	switch item := item.(type) {
	case boolean:
		if item {
			return convertNumber(integer(1), to)
		}
		return convertNumber(integer(0), to)
	case *decimal, floating:
		return convertNumber(item, to)
	case duration:
		switch to {
		case xsDuration:
			return duration{item.Duration, to}
		case xsYearMonthDuration:
			return duration{xstime.Duration{Months: item.Months}, to}
		case xsDayTimeDuration:
			return duration{xstime.Span(item.Seconds, item.Nanos), to}
		}
	case moment:
		if item.Form == xstime.DateTime && (to == xsDate || to == xsTime) || item.Form == xstime.Date && to == xsDateTime {
			return moment{item.As(xstime.Form(to - xsDateTime))}
		}
	}
	return nil
}

func convertNumber(number Item, to atomicType) Item {
	f, isFloating := number.(floating)
	switch {
	case to == xsBoolean:
		return boolean(Sequence{number}.truth())
	case !to.is(xsNumeric):
		return nil
	case !to.is(xsDecimal) && isFloating:
		return floating{typ: to}.with(f.value)
	case !to.is(xsDecimal):
		return number.(*decimal).floating(to)
	case isFloating && !f.finite():
		panic(newError("FOCA0002", "%s cannot be cast to %s", f, to))
	case isFloating && to == xsDecimal:
		return parseDecimal(strconv.FormatFloat(f.value, 'f', -1, f.bits()), to)
	case isFloating:
		return parseDecimal(strconv.FormatFloat(math.Trunc(f.value), 'f', -1, 64), to)
	case to == xsDecimal:
		return number.(*decimal).as(to)
	}
	return number.(*decimal).truncated().as(to)
}

// convert applies the rules by which a function takes an argument.
func (r *run) convert(value Sequence, want sequenceType, taker string) Sequence {
	if want.atomic != notAtomic && len(value) <= want.max {
		value = r.atomize(value)
		for i, item := range value {
			value[i] = promoteTo(want.atomic, item)
		}
	}
	if want.node != nil {
		r.spend(len(value))
	}
	if !want.matches(value) {
		panic(newError("XPTY0004", "%s needs %s, not %s", taker, want, value.describe()))
	}
	return value
}

func promoteTo(want atomicType, item Item) Item {
	from := item.kind()
	if from == xsUntyped && want == xsQName {
		panic(newError("XPTY0117", "%s must be cast to a name with xs:QName()", describe(item)))
	}
	if from == xsUntyped && want != xsAnyAtomic || from == xsAnyURI && want == xsString || from.is(xsNumeric) && want == xsDouble {
		return cast(item, want)
	}
	return item
}

func instanceOf(operand expr, want sequenceType) expr {
	return computed(func(r *run) Sequence {
		value := r.eval(operand)
		r.spend(len(value))
		return boolValue(want.matches(value))
	})
}

// asserted fails with an error code unless the operand has a type.
func asserted(at int, operand expr, want sequenceType, code string) expr {
	return computed(func(r *run) Sequence {
		value := r.evalAt(at, operand)
		if r.spend(len(value)); !want.matches(value) {
			panic(newError(code, "expected %s, not %s", want, value.describe()))
		}
		return value
	})
}
