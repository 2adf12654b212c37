package xquery

import (
	"cmp"
	"slices"

	"ketch/internal/dom"
)

var sequenceFunctions = functions{
	"true":            predicateOn(func(*run, arguments) bool { return true }),
	"false":           predicateOn(func(*run, arguments) bool { return false }),
	"boolean":         predicateOn(func(_ *run, args arguments) bool { return args[0].truth() }, anyItems),
	"not":             predicateOn(func(_ *run, args arguments) bool { return !args[0].truth() }, anyItems),
	"empty":           predicateOn(func(_ *run, args arguments) bool { return len(args[0]) == 0 }, anyItems),
	"exists":          predicateOn(func(_ *run, args arguments) bool { return len(args[0]) > 0 }, anyItems),
	"position":        ofFocus(func(f focus) int { return f.position }),
	"last":            ofFocus(func(f focus) int { return f.size }),
	"count":           onItems(func(items Sequence) Sequence { return intValue(len(items)) }),
	"head":            onItems(func(items Sequence) Sequence { return items[:min(1, len(items))] }),
	"tail":            onItems(func(items Sequence) Sequence { return items[min(1, len(items)):] }),
	"unordered":       onItems(func(items Sequence) Sequence { return items }),
	"reverse":         onItems(reversed),
	"data":            define(func(r *run, args arguments) Sequence { return r.atomize(args[0]) }, anyItems).orOn(implicitItem),
	"subsequence":     define(subsequence, anyItems, one(xsDouble)).orWith(one(xsDouble)),
	"insert-before":   define(insertBefore, anyItems, one(xsInteger), anyItems),
	"remove":          define(remove, anyItems, one(xsInteger)),
	"index-of":        define(indexOf, many(xsAnyAtomic), one(xsAnyAtomic)).collated(),
	"distinct-values": define(distinctValues, many(xsAnyAtomic)).collated(),
	"deep-equal":      predicateOn(deepEqual, anyItems, anyItems).collated(),
	"sort":            sortFunction(),
	"zero-or-one":     cardinality("FORG0003", maybe(notAtomic)),
	"one-or-more":     cardinality("FORG0004", sequenceType{min: 1, max: anyItems.max}),
	"exactly-one":     cardinality("FORG0005", one(notAtomic)),
	"error":           define(raise).orWith(maybe(xsQName), one(xsString), anyItems),
}

func ofFocus(part func(focus) int) function {
	return define(func(r *run, _ arguments) Sequence {
		r.contextItem()
		return intValue(part(r.focus))
	}).orOn(implicitPosition)
}

func onItems(f func(Sequence) Sequence) function {
	return define(func(_ *run, args arguments) Sequence { return f(args[0]) }, anyItems)
}

func cardinality(code string, want sequenceType) function {
	return onItems(func(items Sequence) Sequence {
		if !want.matches(items) {
			panic(newError(code, "expected %s, not %s", want, items.describe()))
		}
		return items
	})
}

func reversed(items Sequence) Sequence {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

func subsequence(_ *run, args arguments) Sequence {
	from, to := args.window(len(args[0]))
	return args[0][from:to]
}

func insertBefore(_ *run, args arguments) Sequence {
	i := max(0, min(args.secondInteger()-1, len(args[0])))
	return slices.Concat(args[0][:i], args[2], args[0][i:])
}

func remove(_ *run, args arguments) Sequence {
	if i := args.secondInteger() - 1; 0 <= i && i < len(args[0]) {
		return slices.Concat(args[0][:i], args[0][i+1:])
	}
	return args[0]
}

func indexOf(r *run, args arguments) Sequence {
	var positions Sequence
	for i, item := range args[0] {
		if r.compare(item, args[1][0], false) == equal {
			positions = append(positions, integer(int64(i+1)))
		}
	}
	return positions
}

func distinctValues(r *run, args arguments) Sequence {
	precision := xsDouble
	if slices.ContainsFunc(args[0], func(item Item) bool { return item.kind() == xsFloat }) {
		precision = xsFloat
	}
	var distinct Sequence
	alike := map[Item]Sequence{}
	for _, item := range args[0] {
		r.spend(4 * entrySteps)
		key := r.hashKey(item, precision)
		if !slices.ContainsFunc(alike[key], func(other Item) bool { return r.same(item, other) }) {
			alike[key], distinct = append(alike[key], item), append(distinct, item)
		}
	}
	return distinct
}

// hashKey is the same for values that are the same, and seldom for others.
func (r *run) hashKey(item Item, precision atomicType) Item {
	switch item := item.(type) {
	case *decimal, floating:
		if !isNaN(item) {
			return cast(item, precision)
		}
	case moment:
		return double(float64(item.Instant(r.zone()).UnixMilli()))
	case duration:
		return duration{item.Duration, xsDuration}
	case qname:
		return str(item.Local)
	}
	return str(item.String())
}

func sortFunction() function {
	f := define(sortItems, anyItems).collated()
	f.params[1] = maybeString
	return f.orWith(anyItems).limitedTo(2, "sort() with a key")
}

func sortItems(r *run, args arguments) Sequence {
	type keyed struct{ item, key Item }
	r.spend(2 * itemSteps * len(args[0]))
	all := make([]keyed, len(args[0]))
	for i, item := range args[0] {
		all[i] = keyed{item, r.atom(item)}
	}
	slices.SortStableFunc(all, func(a, b keyed) int { return sortKey{}.compare(r, a.key, b.key) })
	sorted := make(Sequence, len(all))
	for i := range all {
		sorted[i] = all[i].item
	}
	return sorted
}

func deepEqual(r *run, args arguments) bool {
	return slices.EqualFunc(args[0], args[1], func(a, b Item) bool {
		if isNode(a) && isNode(b) {
			return r.sameTree(a.(node).Node, b.(node).Node)
		}
		return r.same(a, b)
	})
}

func (r *run) sameTree(a, b *dom.Node) bool {
	r.spendOnText(len(a.Value))
	r.spend(len(a.Children) + len(b.Children) + len(a.Attrs)*len(b.Attrs))
	return a.Kind == b.Kind && a.Name == b.Name && a.Value == b.Value && len(a.Attrs) == len(b.Attrs) &&
		visitAll(a.Attrs, func(attr *dom.Node) bool {
			r.spendOnText(len(attr.Value))
			value, ok := b.LookupAttr(attr.Name)
			return ok && value == attr.Value
		}) &&
		slices.EqualFunc(significant(a.Children), significant(b.Children), r.sameTree)
}

func significant(children []*dom.Node) []*dom.Node {
	return slices.DeleteFunc(slices.Clone(children), func(n *dom.Node) bool { return n.Kind == dom.Comment || n.Kind == dom.Instruction })
}

func raise(_ *run, args arguments) Sequence {
	code := "FOER0000"
	if len(args) > 0 && len(args[0]) > 0 {
		code = args[0][0].(qname).Local
	}
	panic(newError(code, "%.1000s", cmp.Or(args.text(1), "the query called error()")))
}
