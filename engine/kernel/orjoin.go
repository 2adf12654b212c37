package kernel

import (
	"container/heap"
	"slices"

	"ketch/engine/model"
	"ketch/internal/fault"
)

// reviewOrJoins queues the OR-joins whose answer may have changed, which any move in the net can cause.
func (n *net) reviewOrJoins() {
	if n.moved {
		n.review(n.orJoinsInPlay()...)
		n.moved, n.orJoins = false, nil
	}
}

// orJoinsInPlay lists the OR-joins that have a marked input.
func (n *net) orJoinsInPlay() []*model.Task {
	var joins []*model.Task
	if all := n.model.OrJoins(); len(all) <= len(n.Marking) {
		for _, join := range all {
			if slices.ContainsFunc(join.In, n.marked) {
				joins = append(joins, join)
			}
		}
		return joins
	}
	for id := range n.Marking {
		for _, task := range n.model.Condition(id).To {
			if task.IsOrJoin() {
				joins = append(joins, task)
			}
		}
	}
	return inFileOrder(joins)
}

// orJoinEnabled decides an OR-join that has both marked and unmarked inputs.
// It is enabled unless a marking can be reached that has a token on each input
// that is marked now and on one more.
func (s *Step) orJoinEnabled(n *net, join *model.Task) (bool, error) {
	if enabled, known := n.orJoins[join]; known && !n.moved {
		return enabled, nil
	}
	search := coverSearch{resetNet: abstract(n, join)}
	waits, decided := search.run(join)
	if s.spent.orJoinWork += search.work + len(search.transitions); !decided || s.spent.orJoinWork > MaxOrJoinWorkInAll {
		return false, fault.Limit("net %s has too many states to decide whether the OR-join of task %s must wait", n.Net, join.ID)
	}
	put(&n.orJoins, join, !waits)
	return !waits, nil
}

// target is a marking to be covered: a sorted list that names a place once for each token.
type target []place

// coverSearch works backwards from the markings that would make a join wait,
// to the least markings from which one of them can be reached. That ends even
// where the net's markings are unbounded. It looks first at the targets nearest
// to the present marking, so that a join that must wait is found out quickly.
type coverSearch struct {
	*resetNet
	listed [][]target // each under one of its places
	open   frontier
	work   int
}

func (c *coverSearch) run(join *model.Task) (waits, decided bool) {
	c.listed = make([][]target, len(c.tokens))
	var marked, awaited target
	for _, condition := range join.In {
		switch p, markable := c.places[node{condition: condition}]; {
		case !markable:
		case c.tokens[p] > 0:
			marked = append(marked, p)
		default:
			awaited = append(awaited, p)
		}
	}
	for _, p := range awaited {
		c.add(append(slices.Clone(marked), p))
	}
	for len(c.open) > 0 && c.work <= MaxOrJoinWork {
		next := heap.Pop(&c.open).(candidate).target
		if c.isCovered(next) {
			return true, true
		}
		for _, p := range next {
			for _, t := range c.producers[p] {
				if before, possible := c.transitions[t].before(next); possible {
					c.add(before)
				}
			}
		}
	}
	return false, len(c.open) == 0
}

// before returns the least marking from which the transition covers a target.
func (t transition) before(after target) (target, bool) {
	needed := append(make(target, 0, len(after)+len(t.in)), after...)
	for _, p := range t.out {
		if i, found := slices.BinarySearch(needed, p); found {
			needed = slices.Delete(needed, i, i+1)
		}
	}
	for _, p := range t.resets {
		if _, found := slices.BinarySearch(needed, p); found {
			return nil, false
		}
	}
	return append(needed, t.in...), true
}

// add lists a target, unless one that needs no more is listed already.
func (c *coverSearch) add(t target) {
	slices.Sort(t)
	home, distance := t[0], 0
	for _, p := range t {
		c.work += 1 + len(c.listed[p])
		if slices.ContainsFunc(c.listed[p], t.includes) {
			return
		}
		if len(c.listed[p]) < len(c.listed[home]) {
			home = p
		}
		distance += c.distance[p]
	}
	c.listed[home] = append(c.listed[home], t)
	heap.Push(&c.open, candidate{t, distance})
}

func (t target) includes(smaller target) bool {
	for _, p := range t {
		if len(smaller) == 0 || smaller[0] < p {
			break
		}
		if smaller[0] == p {
			smaller = smaller[1:]
		}
	}
	return len(smaller) == 0
}

// isCovered reports whether the present marking has every token of a target.
func (c *coverSearch) isCovered(t target) bool {
	for i, p := range t {
		if have := c.tokens[p]; i+have < len(t) && t[i+have] == p {
			return false
		}
	}
	return true
}

type candidate struct {
	target   target
	distance int
}

// frontier is a heap of candidates, the nearest first.
type frontier []candidate

func (f *frontier) Len() int           { return len(*f) }
func (f *frontier) Less(i, j int) bool { return (*f)[i].distance < (*f)[j].distance }
func (f *frontier) Swap(i, j int)      { (*f)[i], (*f)[j] = (*f)[j], (*f)[i] }
func (f *frontier) Push(c any)         { *f = append(*f, c.(candidate)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
