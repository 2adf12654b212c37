package xquery

import (
	"math"
	"slices"

	"ketch/internal/dom"
)

// axisStep is a step such as following-sibling::item[1].
type axisStep struct {
	at         int
	axis       axis
	test       nodeTest
	predicates []predicate
}

func (s *axisStep) eval(r *run) Sequence {
	r.at = s.at
	return s.appendFrom(r, r.contextNode(), nil)
}

func (r *run) contextNode() *dom.Node {
	n, ok := r.contextItem().(node)
	if !ok {
		panic(newError("XPTY0020", "a path needs a node to start from, not %s", describe(r.item)))
	}
	return n.Node
}

// appendFrom appends what the step selects from one node, in document order.
func (s *axisStep) appendFrom(r *run, from *dom.Node, found Sequence) Sequence {
	start, needed := len(found), math.MaxInt
	if len(s.predicates) > 0 {
		needed = s.predicates[0].itemsNeeded()
	}
	r.spend(1)
	r.walk(s.axis, from, func(n *dom.Node) bool {
		if r.spend(1); s.test.matches(n) {
			found = append(found, node{n})
		}
		return len(found)-start < needed
	})
	for _, p := range s.predicates {
		found = append(found[:start], p.filter(r, found[start:])...)
	}
	if s.axis.reverse() {
		slices.Reverse(found[start:])
	}
	return found
}

// fromOverlapping selects from nodes in document order whose axes may overlap.
// Each walk ends where it meets an earlier one, which has covered the rest, so
// the time is linear. No predicate may depend on the position.
func (s *axisStep) fromOverlapping(r *run, from Sequence) Sequence {
	var found Sequence
	seen := make(map[*dom.Node]bool, len(from))
	for i := range from {
		if s.axis.reverse() {
			i = len(from) - 1 - i
		}
		r.walk(s.axis, from[i].(node).Node, func(n *dom.Node) bool {
			if r.spend(3); seen[n] {
				return false
			}
			if seen[n] = true; s.test.matches(n) {
				found = append(found, node{n})
			}
			return true
		})
	}
	for _, p := range s.predicates {
		found = p.filter(r, found)
	}
	return r.inDocumentOrder(found)
}

func (s *axisStep) positional() bool {
	return slices.ContainsFunc(s.predicates, func(p predicate) bool { return p.positional })
}

// from applies the step to nodes. If they are disjoint, that is in document
// order with none inside another, a downward step needs no sorting.
func (s *axisStep) from(r *run, nodes Sequence, disjoint bool) Sequence {
	sorted := len(nodes) <= 1 || disjoint && s.axis.downward()
	if !sorted && !s.axis.flat() && !s.positional() {
		return s.fromOverlapping(r, r.inDocumentOrder(slices.Clone(nodes)))
	}
	var found Sequence
	for _, item := range nodes {
		found = s.appendFrom(r, item.(node).Node, found)
	}
	if sorted {
		return found
	}
	return r.inDocumentOrder(found)
}

func path(at int, start expr, steps []expr) expr {
	return computed(func(r *run) Sequence {
		items, disjoint := r.eval(start), false
		if first, ok := start.(*axisStep); ok {
			disjoint = first.axis.flat()
		}
		for _, step := range steps {
			r.at = at
			if i := slices.IndexFunc(items, isAtomic); i >= 0 {
				panic(newError("XPTY0019", "a path needs nodes to the left of /, not %s", describe(items[i])))
			}
			if s, ok := step.(*axisStep); ok {
				disjoint = disjoint || len(items) <= 1
				items, disjoint = s.from(r, items, disjoint), disjoint && s.axis.flat()
			} else {
				items, disjoint = r.stepResult(at, r.flatMap(items, step)), false
			}
		}
		return items
	})
}

func isAtomic(item Item) bool { return item.kind() != notAtomic }
func isNode(item Item) bool   { return item.kind() == notAtomic }

func (r *run) stepResult(at int, items Sequence) Sequence {
	switch r.at = at; {
	case !slices.ContainsFunc(items, isNode):
		return items
	case slices.ContainsFunc(items, isAtomic):
		panic(newError("XPTY0018", "the last step of a path gives both nodes and other values"))
	}
	return r.inDocumentOrder(items)
}

func (r *run) flatMap(items Sequence, e expr) Sequence {
	var results Sequence
	r.each(items, func() { results = r.concat(results, r.eval(e)) })
	return results
}

func documentRoot(at int) expr {
	return computed(func(r *run) Sequence {
		r.at = at
		root := r.root(r.contextNode())
		if root.Kind != dom.Document {
			panic(newError("XPDY0050", "a path starts with /, but the context is not in a document"))
		}
		return Sequence{node{root}}
	})
}

type invariantKey struct {
	at   int
	root *dom.Node
}

// invariant evaluates once what depends on nothing but the document, so that
// item[price = max(//price)] takes linear time.
func invariant(at int, e expr) expr {
	return computed(func(r *run) Sequence {
		n, ok := r.item.(node)
		if !ok {
			return r.eval(e)
		}
		key := invariantKey{at, r.root(n.Node)}
		if _, known := r.invariants[key]; !known {
			value := r.eval(e)
			if r.spend(numberSteps); r.invariants == nil {
				r.invariants = map[invariantKey]Sequence{}
			}
			r.invariants[key] = value
		}
		return r.invariants[key]
	})
}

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
	return computed(func(r *run) Sequence {
		items := r.eval(base)
		for _, p := range predicates {
			items = p.filter(r, items)
		}
		return items
	})
}

// setOperation makes union, intersect or except.
func setOperation(at int, name string, left, right expr) expr {
	return computed(func(r *run) Sequence {
		a := slices.Clone(r.convert(r.evalAt(at, left), manyNodes, name))
		b := r.convert(r.evalAt(at, right), manyNodes, name)
		if name == "union" || name == "|" {
			return r.inDocumentOrder(r.concat(a, b))
		}
		inRight := make(map[Item]bool, len(b))
		for _, item := range b {
			inRight[item] = true
		}
		return r.inDocumentOrder(slices.DeleteFunc(a, func(item Item) bool { return inRight[item] == (name == "except") }))
	})
}
