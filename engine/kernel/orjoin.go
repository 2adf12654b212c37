package kernel

import (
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
	if all := n.model.OrJoins(); len(all) <= n.Marking.Len() {
		for _, join := range all {
			if slices.ContainsFunc(join.In, n.marked) {
				joins = append(joins, join)
			}
		}
		return joins
	}
	for id := range n.Marking.All() {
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
	if n.hasTokenOnItsWay(join) {
		return false, nil
	}
	search := coverSearch{resetNet: abstract(n, join)}
	waits, decided := search.run(join)
	if s.spent.orJoinWork += search.work + len(search.transitions); !decided || s.spent.orJoinWork > MaxOrJoinWorkInAll {
		return false, fault.Limit("net %s has too many states to decide whether the OR-join of task %s must wait", n.Net, join.ID)
	}
	put(&n.orJoins, join, !waits)
	return !waits, nil
}

// hasTokenOnItsWay finds the common reason to wait without a search: one token that can reach an unmarked input by itself.
func (n *net) hasTokenOnItsWay(join *model.Task) bool {
	var able []*model.Task // to exit next
	for id, state := range n.Tasks.All() {
		if state.Busy() {
			able = append(able, n.model.Task(id))
		}
	}
	for id := range n.Marking.All() {
		if next := n.model.Condition(id).To; !slices.Contains(next, join) {
			for _, task := range next {
				if task.StartsFromOneToken() {
					able = append(able, task)
				}
			}
		}
	}
	for i, input := range join.In {
		if !n.marked(input) && slices.ContainsFunc(able, func(task *model.Task) bool { return join.FedBy(task, i) }) {
			return true
		}
	}
	return false
}
