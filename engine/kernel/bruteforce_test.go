package kernel_test

import (
	"fmt"
	"slices"

	"ketch/engine/kernel"
	"ketch/engine/model"
)

// marking counts tokens: on each condition of a net, and then on each task for being busy.
type marking []int

// bruteForce decides an OR-join by searching forwards through every marking. It shares no code with the kernel.
type bruteForce struct {
	net  *model.Net
	join *model.Task
}

func (b bruteForce) on(condition *model.Condition) int {
	return slices.Index(b.net.Conditions, condition)
}
func (b bruteForce) in(task *model.Task) int {
	return len(b.net.Conditions) + slices.Index(b.net.Tasks, task)
}

// enabled gives no answer if the net has more markings than it will look at.
func (b bruteForce) enabled(instance *kernel.NetInstance) (enabled, decided bool) {
	const mostMarkings = 1500
	start := make(marking, len(b.net.Conditions)+len(b.net.Tasks))
	for _, condition := range b.net.Conditions {
		start[b.on(condition)] = instance.Marking[condition.ID]
	}
	for _, task := range b.net.Tasks {
		if instance.Tasks[task.ID].Busy() {
			start[b.in(task)] = 1
		}
	}
	seen := map[string]bool{}
	for open := []marking{start}; len(open) > 0; open = open[1:] {
		if b.marksMoreInputs(open[0], start) {
			return false, true
		}
		for _, next := range b.successors(open[0]) {
			if key := fmt.Sprint(next); !seen[key] {
				seen[key], open = true, append(open, next)
			}
		}
		if len(seen) > mostMarkings {
			return false, false
		}
	}
	return true, true
}

func (b bruteForce) marksMoreInputs(m, start marking) (more bool) {
	for _, input := range b.join.In {
		was, is := start[b.on(input)] > 0, m[b.on(input)] > 0
		if was && !is {
			return false
		}
		more = more || is && !was
	}
	return more
}

func (b bruteForce) successors(m marking) (next []marking) {
	for _, task := range b.net.Tasks {
		if task != b.join {
			next = append(next, b.starts(m, task)...)
		}
		if m[b.in(task)] > 0 {
			next = append(next, b.ends(m, task)...)
		}
	}
	return next
}

func (b bruteForce) starts(m marking, task *model.Task) (next []marking) {
	ways := [][]*model.Condition{task.In}
	if task.Join != model.And {
		ways = slices.Collect(slices.Chunk(task.In, 1))
	}
	for _, inputs := range ways {
		after := slices.Clone(m)
		after[b.in(task)]++
		for _, input := range inputs {
			after[b.on(input)]--
		}
		if slices.Min(after) >= 0 {
			next = append(next, after)
		}
	}
	return next
}

// ends tries every set of flows that the split allows, and not only the largest.
func (b bruteForce) ends(m marking, task *model.Task) (next []marking) {
	all := 1<<len(task.Out) - 1
	for taken := 1; taken <= all; taken++ {
		if task.Split == model.And && taken != all || task.Split == model.Xor && taken&(taken-1) != 0 {
			continue
		}
		after := slices.Clone(m)
		after[b.in(task)]--
		for _, condition := range task.CancelsConditions {
			after[b.on(condition)] = 0
		}
		for _, cancelled := range task.CancelsTasks {
			after[b.in(cancelled)] = 0
		}
		for i, flow := range task.Out {
			after[b.on(flow.To)] += taken >> i & 1
		}
		next = append(next, after)
	}
	return next
}
