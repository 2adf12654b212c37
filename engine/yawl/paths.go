package yawl

import (
	"slices"

	"ketch/engine/model"
)

// reach returns what can be reached from the starts, themselves included.
func reach[T comparable](starts []T, next func(T) []T) map[T]bool {
	reached := map[T]bool{}
	for pending := slices.Clone(starts); len(pending) > 0; {
		last := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !reached[last] {
			reached[last] = true
			pending = append(pending, next(last)...)
		}
	}
	return reached
}

// downstream returns the conditions that tokens can reach through the tasks that let them pass.
func downstream(starts []*model.Condition, passes func(*model.Task) bool) map[*model.Condition]bool {
	passed := map[*model.Task]bool{}
	return reach(starts, func(condition *model.Condition) (next []*model.Condition) {
		for _, task := range condition.To {
			if !passed[task] && passes(task) {
				passed[task] = true
				next = append(next, targetsOf(task)...)
			}
		}
		return next
	})
}

func upstream(end *model.Condition) map[*model.Condition]bool {
	passed := map[*model.Task]bool{}
	return reach([]*model.Condition{end}, func(condition *model.Condition) (previous []*model.Condition) {
		for _, task := range condition.From {
			if !passed[task] {
				passed[task] = true
				previous = append(previous, task.In...)
			}
		}
		return previous
	})
}

func targetsOf(task *model.Task) []*model.Condition {
	targets := make([]*model.Condition, len(task.Out))
	for i, flow := range task.Out {
		targets[i] = flow.To
	}
	return targets
}

func anyTask(*model.Task) bool { return true }

func anyOf(conditions []*model.Condition, set map[*model.Condition]bool) bool {
	return slices.ContainsFunc(conditions, func(condition *model.Condition) bool { return set[condition] })
}

// verifyPaths checks that every node lies on a path from the net's start to its end.
func verifyPaths(net *model.Net, shortcuts []*model.Condition, at place) {
	starts := slices.Concat(net.Starts, shortcuts)
	before := at.errors
	if verifyConnected(net, starts, at); at.errors > before {
		return // a loose end cuts off everything around it, which says nothing new
	}
	started, ending := downstream(starts, anyTask), upstream(net.End)
	for _, task := range net.Tasks {
		if !anyOf(task.In, started) {
			at.inTask(task.ID).refuse(task.Line, "no path leads from the input condition to the task")
		} else if !anyOf(targetsOf(task), ending) {
			at.inTask(task.ID).refuse(task.Line, "no path leads from the task to the output condition")
		}
	}
	if downstream(net.Starts, func(task *model.Task) bool { return task.Kind == model.Empty })[net.End] {
		at.warn(net.Line, "the net can finish without any work being done")
	}
}

func verifyConnected(net *model.Net, starts []*model.Condition, at place) {
	for _, task := range net.Tasks {
		if len(task.In) == 0 {
			at.inTask(task.ID).refuse(task.Line, "no flow leads into the task")
		}
		if len(task.Out) == 0 {
			at.inTask(task.ID).refuse(task.Line, "no flow leads out of the task")
		}
	}
	for _, condition := range net.Conditions {
		if len(condition.From) == 0 && !slices.Contains(starts, condition) {
			at.refuse(condition.Line, "no flow leads from a task into the condition %q", condition.ID)
		}
		if len(condition.To) == 0 && condition != net.End && (condition != starts[0] || len(starts) == 1) {
			at.refuse(condition.Line, "no flow leads from the condition %q to a task", condition.ID)
		}
	}
}
