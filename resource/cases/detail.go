package cases

import (
	"context"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/engine/model"
	"ketch/forms"
	"ketch/internal/dom"
	"ketch/resource/org"
	"ketch/resource/taskform"
)

// Detail is a case, with as much as the actor's sight allows.
type Detail struct {
	Summary
	Sight Sight
	Model *model.Process
	// Runs are all that waits: work items, and instances of composite tasks.
	Runs []*kernel.Run
	// Input is what the case was launched with, and Outcome its result once it has completed. They need Request.
	Input, Outcome *dom.Node
	// Data is all the root variables. It needs Everything.
	Data *dom.Node
	// Remote tells that the case runs in a remote engine, which keeps no data once a case has ended.
	Remote bool
}

// Get returns a case.
func (s *Service) Get(ctx context.Context, by org.Actor, id engine.CaseID) (*Detail, error) {
	_, sight, err := s.open(ctx, by, id)
	if err != nil {
		return nil, err
	}
	d := &Detail{Sight: sight, Remote: s.engine.IsMirror()}
	if err := s.engine.Command(ctx, id, engine.Actor{}, d.read); err != nil {
		return nil, err
	}
	if d.Outcome, err = s.outcome(d.Model, d.Case, d.Outcome, sight); err != nil {
		return nil, err
	}
	if d.Summary, err = s.summarise(ctx, by, d.Case); err != nil || sight < Request {
		return d, err
	}
	d.Input, err = s.input(ctx, id)
	return d, err
}

// input returns what a case was launched with; nil for nothing.
func (s *Service) input(ctx context.Context, id engine.CaseID) (*dom.Node, error) {
	launch, err := s.engine.History(ctx, id, engine.HistoryFilter{Kinds: []engine.EntryKind{engine.CaseLaunched}}, 1)
	if len(launch) == 0 || launch[0].Text == "" {
		return nil, err
	}
	return dom.Parse(launch[0].Text)
}

func (d *Detail) read(tx *engine.Tx) (err error) {
	d.Case, d.Model, d.Runs = tx.Case(), tx.Process(), nil
	runs, err := tx.LiveRuns()
	for _, run := range runs {
		shown := *run
		if d.Sight < Everything {
			shown.Input = ""
		}
		d.Runs = append(d.Runs, &shown)
	}
	if d.Remote && d.Status.Ended() {
		return err
	}
	if err == nil && d.Sight >= Request && d.Status == kernel.CaseCompleted {
		d.Outcome, err = tx.Output()
	}
	if err == nil && d.Sight == Everything {
		d.Data, err = tx.Data(tx.Root())
	}
	return err
}

// outcome leaves out, for a requester, the outputs that the process hides.
func (s *Service) outcome(process *model.Process, c engine.Case, output *dom.Node, sight Sight) (*dom.Node, error) {
	if output == nil || sight == Everything || len(process.Root.Outputs) == 0 {
		return output, nil
	}
	form, err := s.outcomes.Load(process, func() (*forms.Form, error) { return outcomeForm(process) })
	if err != nil {
		return nil, err
	}
	return form.Redact(output, output, c.EndedAt.Time()), nil
}

func outcomeForm(process *model.Process) (*forms.Form, error) {
	return taskform.Compile(process, &model.Task{Work: &model.Work{Signature: model.Signature{Outputs: process.Root.Outputs}}})
}
