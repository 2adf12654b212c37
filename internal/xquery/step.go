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
	start := len(found)
	if len(s.predicates) == 0 {
		found = s.appendMatches(r, from, found, math.MaxInt)
	} else {
		found = r.concat(found, applyAll(r, s.predicates, s.candidates(r, from)))
	}
	if s.axis.reverse() {
		slices.Reverse(found[start:])
	}
	return found
}

// candidates are what the first predicate chooses from. A long list is
// remembered for item[$i], which a loop may ask of it again and again.
func (s *axisStep) candidates(r *run, from *dom.Node) Sequence {
	const long = 32
	first := s.predicates[0]
	matches := func() Sequence { return s.appendMatches(r, from, nil, first.itemsNeeded()) }
	if first.fixed && len(from.Children) > long {
		return r.remember(memoKey{s.at, from}, matches)
	}
	return matches()
}

// appendMatches appends at most so many nodes, nearest first.
func (s *axisStep) appendMatches(r *run, from *dom.Node, found Sequence, most int) Sequence {
	r.spend(1)
	r.walk(s.axis, from, func(n *dom.Node) bool {
		if r.spend(1); s.test.matches(n) {
			r.spend(itemSteps)
			found = append(found, node{n})
			most--
		}
		return most > 0
	})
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
			if r.spend(entrySteps); seen[n] {
				return false
			}
			if seen[n] = true; s.test.matches(n) {
				found = append(found, node{n})
			}
			return true
		})
	}
	return r.inDocumentOrder(applyAll(r, s.predicates, found))
}

func (s *axisStep) positional() bool {
	return slices.ContainsFunc(s.predicates, func(p predicate) bool { return p.positional })
}

// from applies the step to nodes. If they are disjoint, that is in document
// order with none inside another, a downward step needs no sorting.
func (s *axisStep) from(r *run, nodes Sequence, disjoint bool) Sequence {
	sorted := len(nodes) <= 1 || disjoint && s.axis.downward()
	if !sorted && !s.axis.flat() && !s.positional() {
		return s.fromOverlapping(r, r.inDocumentOrder(r.concat(nil, nodes)))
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
