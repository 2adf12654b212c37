package xquery

import (
	"slices"

	"ketch/internal/dom"
)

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

// invariant evaluates once what depends on nothing but the document, so that
// item[price = max(//price)] takes linear time.
func invariant(at int, e expr) expr {
	return computed(func(r *run) Sequence {
		n, ok := r.item.(node)
		if !ok {
			return r.eval(e)
		}
		return r.remember(memoKey{at, r.root(n.Node)}, func() Sequence { return r.eval(e) })
	})
}

// setOperation makes union, intersect or except.
func setOperation(at int, name string, left, right expr) expr {
	return computed(func(r *run) Sequence {
		a := r.concat(nil, r.convert(r.evalAt(at, left), manyNodes, name))
		b := r.convert(r.evalAt(at, right), manyNodes, name)
		if name == "union" || name == "|" {
			return r.inDocumentOrder(r.concat(a, b))
		}
		r.spend(entrySteps * len(b))
		inRight := make(map[Item]bool, len(b))
		for _, item := range b {
			inRight[item] = true
		}
		return r.inDocumentOrder(slices.DeleteFunc(a, func(item Item) bool { return inRight[item] == (name == "except") }))
	})
}
