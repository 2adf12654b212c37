package script

import (
	"cmp"
	"strings"

	"github.com/dop251/goja"
)

// method is one that Java's strings, numbers or booleans have and JavaScript's lack.
type method struct {
	classes string
	call    func(r *run, this, argument goja.Value) any
}

var javaMethods = map[string]method{
	"equals":    {"String Number BigInt Boolean", func(r *run, a, b goja.Value) any { return same(r.exportSingle(a), r.exportSingle(b)) }},
	"compareTo": {"String Number BigInt Boolean", func(r *run, a, b goja.Value) any { return r.compare(a, b) }},
	"equalsIgnoreCase": {"String", func(_ *run, a, b goja.Value) any {
		return !goja.IsNull(b) && strings.EqualFold(a.String(), b.String())
	}},
	"contains":     {"String", func(_ *run, a, b goja.Value) any { return strings.Contains(a.String(), b.String()) }},
	"isEmpty":      {"String", func(_ *run, a, _ goja.Value) any { return a.String() == "" }},
	"longValue":    {"Number BigInt", func(r *run, a, _ goja.Value) any { return r.toLong(a) }},
	"intValue":     {"Number BigInt", func(r *run, a, _ goja.Value) any { return r.toLong(a) }},
	"doubleValue":  {"Number BigInt", func(r *run, a, _ goja.Value) any { return r.toDouble(a) }},
	"floatValue":   {"Number BigInt", func(r *run, a, _ goja.Value) any { return r.toDouble(a) }},
	"booleanValue": {"Boolean", func(r *run, a, _ goja.Value) any { return r.toBoolean(a) }},
}

// addJavaMethods adds those methods that the script names.
func (r *run) addJavaMethods(members map[string]bool) {
	for name := range members {
		m := javaMethods[name]
		for class := range strings.FieldsSeq(m.classes) {
			set(r.prototype(class), name, func(call goja.FunctionCall) goja.Value {
				return r.vm.ToValue(m.call(r, call.This, call.Argument(0)))
			})
		}
	}
	if members["valueOf"] {
		set(r.standard.Get("Boolean").ToObject(r.vm), "valueOf", r.toBoolean)
		set(r.standard.Get("String").ToObject(r.vm), "valueOf", goja.Value.ToString)
	}
}

func (r *run) compare(this, other goja.Value) int {
	a, b := r.exportSingle(this), r.exportSingle(other)
	x, xWhole := a.(Integer)
	y, yWhole := b.(Integer)
	if xWhole && yWhole {
		return cmp.Compare(x, y)
	}
	if text, ok := a.(Text); ok {
		return cmp.Compare(string(text), other.String())
	}
	return cmp.Compare(r.rounded(r.toJS(a)).ToFloat(), r.rounded(r.toJS(b)).ToFloat())
}
