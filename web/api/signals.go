package api

import (
	"slices"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/engine/model"
	"ketch/internal/dom"
)

func (s *server) routeSignals() {
	t := topic{s, "Signals"}
	handle(t, "POST /activity-instances/{id}/signal", "signalActivityInstance",
		"Complete one visit to a task, started or not", s.signal((*engine.Tx).SignalActivityInstance))
	handle(t, "POST /executions/{id}/signal", "signalExecution",
		"Complete the task that an execution waits in, if that has no activity instance", s.signal((*engine.Tx).SignalExecution))
}

type signalRequest struct {
	Handle engine.Key `path:"id" json:"-" doc:"As the case gives it for an item"`
	sentData
}

type signalled struct {
	Case   string `json:"case"`
	Status string `json:"status" enum:"running,suspended,completed,cancelled,deadlocked" doc:"Of the case, after the signal"`
}

// signal decodes within the command, because the types of the data depend on where the case stands.
func (s *server) signal(send func(*engine.Tx, engine.Key, []*dom.Node) error) func(*call, *signalRequest) (signalled, error) {
	return func(c *call, in *signalRequest) (answer signalled, err error) {
		err = s.Cases.Direct(c.ctx, c.by, in.Handle.Case(), func(tx *engine.Tx) error {
			outputs, err := in.outputs(tx)
			if err == nil {
				err = send(tx, in.Handle, outputs)
			}
			answer = signalled{tx.Case().ID.String(), string(tx.Case().Status)}
			return err
		})
		return answer, err
	}
}

// outputs returns the values that are the task's own. In XPDL, any other field in its scope is written first.
func (in *signalRequest) outputs(tx *engine.Tx) ([]*dom.Node, error) {
	run := awaited(tx, in.Handle)
	if run == nil || !run.Status.Live() {
		return nil, nil // the signal itself is refused, and says why
	}
	task := tx.Process().Task(run.Task)
	var own []*model.Variable
	if task.Work != nil {
		own = task.Work.Outputs
	}
	visible, err := visibleFrom(tx, run)
	if err != nil {
		return nil, err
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
		err = tx.SetVariables(in.Handle.Case().Key(run.ID), fields)
	}
	return outputs, err
}

// awaited returns the run that a handle stands for, or nil. A net instance stands for its only branch.
func awaited(tx *engine.Tx, handle engine.Key) *kernel.Run {
	if instance, err := tx.ActivityInstance(handle); err == nil {
		handle = handle.Case().Key(instance.Run)
	}
	if run, err := tx.Run(handle); err == nil {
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

// visibleFrom lists the data fields that an XPDL activity sees, the innermost first. A YAWL task sees none.
func visibleFrom(tx *engine.Tx, run *kernel.Run) ([]*model.Variable, error) {
	task := tx.Process().Task(run.Task)
	if task.Activity == nil {
		return nil, nil
	}
	visible := slices.Concat(task.Locals, task.Net.Variables)
	if !task.Net.Rules.SeesOuterScope {
		return visible, nil
	}
	net, err := tx.Net(tx.Case().ID.Key(run.Net))
	if err != nil {
		return nil, err
	}
	block, err := tx.Run(tx.Case().ID.Key(net.Parent))
	if err != nil {
		return nil, err
	}
	outer, err := visibleFrom(tx, block)
	return append(visible, outer...), err
}
