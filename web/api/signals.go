package api

import (
	"slices"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/engine/model"
	"ketch/internal/dom"
)

func (s *server) routeExecutions() {
	t := topic{s, "Executions"}
	handle(t, "POST /activity-instances/{id}/signal", "signalActivityInstance",
		"Complete one visit to a task, started or not", s.signal((*engine.Tx).SignalActivityInstance))
	handle(t, "POST /executions/{id}/signal", "signalExecution",
		"Complete the task that an execution waits in, if that has no activity instance", s.signal((*engine.Tx).SignalExecution))
	s.routeScopes(t)
}

type signalRequest struct {
	onScope
	sentData
}

type signalled struct {
	Case   string `json:"case"`
	Status string `json:"status" enum:"running,suspended,completed,cancelled,deadlocked" doc:"Of the case, after the signal"`
}

// signal decodes within the command, because the types of the data depend on where the case stands.
func (s *server) signal(send func(*engine.Tx, engine.Key, []*dom.Node) error) func(*call, *signalRequest) (signalled, error) {
	return func(c *call, in *signalRequest) (answer signalled, err error) {
		err = s.Cases.Direct(c.ctx, c.by, in.Scope.Case(), func(tx *engine.Tx) error {
			outputs, err := in.outputs(tx)
			if err == nil {
				err = send(tx, in.Scope, outputs)
			}
			answer = signalled{tx.Case().ID.String(), string(tx.Case().Status)}
			return err
		})
		return answer, err
	}
}

// outputs returns the values that are the task's own. In XPDL, any other field in its scope is written first.
func (in *signalRequest) outputs(tx *engine.Tx) ([]*dom.Node, error) {
	run := awaited(tx, in.Scope)
	if run == nil || !run.Status.Live() {
		return nil, nil // the signal itself is refused, and says why
	}
	task := tx.Process().Task(run.Task)
	var own []*model.Variable
	if task.Work != nil {
		own = task.Work.Outputs
	}
	scope := in.Scope.Case().Key(run.ID)
	visible, err := visibleFrom(tx, scope)
	if err != nil {
		return nil, err
	}
	if task.Activity == nil { // a YAWL task reaches its net only by its mappings
		visible = nil
	}
	document, err := in.document(tx.Process(), "data", own, visible)
	if err != nil {
		return nil, err
	}
	var outputs, fields []*dom.Node
	for _, value := range elementsOf(document) {
		if task.Activity == nil || slices.ContainsFunc(own, func(v *model.Variable) bool { return v.Name == value.Name.Local }) {
			outputs = append(outputs, value)
		} else {
			fields = append(fields, value)
		}
	}
	if fields != nil {
		err = tx.SetVariables(scope, fields)
	}
	return outputs, err
}

// awaited returns the run that a handle stands for, or nil. A net instance stands for its only branch.
func awaited(tx *engine.Tx, handle engine.Key) *kernel.Run {
	if run, err := runOf(tx, handle); err == nil {
		return run
	}
	live, _ := tx.LiveRuns()
	live = slices.DeleteFunc(slices.Clone(live), func(run *kernel.Run) bool { return run.Net != handle.Local() })
	switch {
	case len(live) != 1:
		return nil
	case live[0].IsItem():
		return live[0]
	}
	return awaited(tx, handle.Case().Key(live[0].Subnet))
}
