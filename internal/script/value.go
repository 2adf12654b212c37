package script

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/dop251/goja"
)

// Value is what goes into and comes out of a script. Nil is null.
type Value interface{ toJS(r *run) goja.Value }

// The kinds of value.
type (
	// Text is a string.
	Text string
	// Boolean is true or false.
	Boolean bool
	// Integer is exact over all its 64 bits.
	Integer int64
	// Real is any other number.
	Real float64
	// Date is a java.util.Date: milliseconds since 1970.
	Date int64
	// List is an array of values that are not lists.
	List []Value
)

const (
	// Never is Shark's date for what has not happened yet.
	Never Date = math.MaxInt64 / 2
	// otherNever differs from Never in every field of its date and in its low bits.
	otherNever Date = 3_141_592_653_589_793_238
	// invalidDate is what a date becomes when it is set to something that is no number.
	invalidDate Date = math.MinInt64
	// maxExact is the largest integer up to which JavaScript's numbers have no gaps.
	maxExact = 1<<53 - 1
)

// DateOf returns the date of an instant, to the millisecond.
func DateOf(t time.Time) Date { return Date(t.UnixMilli()) }

// Time returns the instant in the server's time zone, which is the one that scripts use.
func (d Date) Time() time.Time { return time.UnixMilli(int64(d)) }

// InRange reports whether the date lies in the years 1 to 9999.
func (d Date) InRange() bool { return d >= -62_135_596_800_000 && d < 253_402_300_800_000 }

func (t Text) toJS(r *run) goja.Value    { return r.vm.ToValue(string(t)) }
func (b Boolean) toJS(r *run) goja.Value { return r.vm.ToValue(bool(b)) }
func (f Real) toJS(r *run) goja.Value    { return r.vm.ToValue(float64(f)) }
func (d Date) toJS(r *run) goja.Value    { return r.newDate(d) }

func (i Integer) toJS(r *run) goja.Value {
	if i > maxExact || i < -maxExact {
		return r.vm.ToValue(big.NewInt(int64(i)))
	}
	return r.vm.ToValue(int64(i))
}

func (l List) toJS(r *run) goja.Value {
	items := make([]any, len(l))
	for i, item := range l {
		items[i] = r.toJS(item)
	}
	return r.vm.NewArray(items...)
}

func (r *run) toJS(value Value) goja.Value {
	if value == nil {
		return goja.Null()
	}
	return value.toJS(r)
}

func same(a, b Value) bool {
	if list, ok := a.(List); ok {
		other, ok := b.(List)
		return ok && slices.EqualFunc(list, other, same)
	}
	return a == b
}

// export takes a result out of the script, or ends the run.
func (r *run) export(value goja.Value) Value {
	array, ok := value.(*goja.Object)
	if !ok || array.ClassName() != "Array" {
		return r.exportSingle(value)
	}
	list := make(List, r.lengthOf(array))
	size := 0
	for i := range list {
		list[i] = r.exportSingle(array.Get(fmt.Sprint(i)))
		if text, ok := list[i].(Text); ok {
			size += len(text)
			r.limitText(size)
		}
	}
	return list
}

func (r *run) exportSingle(value goja.Value) Value {
	result, ok := single(value)
	if !ok {
		r.abort(errors.New("the script gives an object where a text, number, boolean or date is needed"))
	}
	return result
}

// single reads a primitive, a boxed primitive or a date.
func single(value goja.Value) (Value, bool) {
	if value == nil || goja.IsUndefined(value) || goja.IsNull(value) {
		return nil, true
	}
	if object, ok := value.(*goja.Object); ok {
		switch object.ClassName() {
		case "String":
			return Text(object.String()), true
		case "Date":
			return dateAt(object.ToFloat()), true
		}
		if object.ExportType() == plainObjectType || object.ClassName() == "Array" {
			return nil, false
		}
	}
	switch exported := value.Export().(type) {
	case string:
		return Text(exported), true
	case bool:
		return Boolean(exported), true
	case int64:
		return number(float64(exported)), true
	case float64:
		return number(exported), true
	case *big.Int:
		return Integer(exported.Int64()), exported.IsInt64()
	case *javaDate:
		return exported.date, true
	}
	return nil, false
}

func number(f float64) Value {
	if f == math.Trunc(f) && math.Abs(f) <= maxExact {
		return Integer(f)
	}
	return Real(f)
}

// dateAt saturates, so that no sum wraps round into the past.
func dateAt(milliseconds float64) Date {
	switch {
	case math.IsNaN(milliseconds) || milliseconds < -float64(Never):
		return invalidDate
	case milliseconds >= float64(Never):
		return Never
	}
	return Date(milliseconds)
}
