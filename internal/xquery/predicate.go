package xquery

import "math"

type predicate struct {
	at         int
	test       expr
	fixed      bool // has the same value for every item
	positional bool // may select by position
}

// itemsNeeded is how many leading items decide the result.
func (p predicate) itemsNeeded() int {
	if l, ok := p.test.(literal); ok && len(l) == 1 && l[0].kind() == xsInteger {
		return l[0].(*decimal).clamped()
	}
	return math.MaxInt
}

func (p predicate) filter(r *run, items Sequence) Sequence {
	if p.fixed && len(items) > 0 {
		switch position, all := selection(r.evalAt(p.at, p.test)); {
		case all:
			return items
		case 1 <= position && position <= len(items):
			return items[position-1 : position]
		}
		return nil
	}
	var kept Sequence
	r.each(items, func() {
		if position, all := selection(r.evalAt(p.at, p.test)); all || position == r.position {
			r.spend(itemSteps)
			kept = append(kept, r.item)
		}
	})
	return kept
}

// selection reads a predicate's value: a number is a position, all else a truth.
func selection(value Sequence) (position int, truth bool) {
	if len(value) != 1 || !value[0].kind().is(xsNumeric) {
		return 0, value.truth()
	}
	if f := cast(value[0], xsDouble).(floating).value; f == math.Trunc(f) && 1 <= f && f <= math.MaxInt32 {
		return int(f), false
	}
	return 0, false
}

func filtered(base expr, predicates []predicate) expr {
	return computed(func(r *run) Sequence { return applyAll(r, predicates, r.eval(base)) })
}

func applyAll(r *run, predicates []predicate, items Sequence) Sequence {
	for _, p := range predicates {
		items = p.filter(r, items)
	}
	return items
}
