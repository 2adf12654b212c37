package resource

import (
	"context"

	"ketch/engine"
	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/fault"
	"ketch/resource/cache"
	"ketch/resource/org"
)

// Complete completes a started item. With a nil output it uses the draft, or
// else the input. Hidden values are always the input's, and a change to a
// read-only one is refused. A revision other than AnyRevision must be the draft's.
func (s *Service) Complete(ctx context.Context, by org.Actor, key engine.Key, output *dom.Node, revision int) error {
	return s.act(ctx, by, key, OpComplete, func(t *turn, j *job) error {
		if err := checkRevision(j, revision); err != nil {
			return err
		}
		document, err := t.outputOf(j, output)
		if err != nil {
			return err
		}
		if err := t.c.Complete(key, document); err != nil {
			return err
		}
		return t.finish(j, false)
	})
}

// Skip completes an allocated item with default output, without doing it.
func (s *Service) Skip(ctx context.Context, by org.Actor, key engine.Key) error {
	return s.act(ctx, by, key, OpSkip, func(t *turn, j *job) error {
		if err := t.c.Skip(key); err != nil {
			return err
		}
		return t.finish(j, true)
	})
}

func (t *turn) finish(j *job, skipped bool) error {
	run, err := t.c.Run(j.ID)
	if err != nil {
		return err
	}
	if run.Status.Live() { // an XPDL activity that has run its tools, and waits for a second completion
		j.Draft = cache.Draft{Revision: j.Draft.Revision + 1}
		return nil
	}
	if err := t.noteCompletion(j, skipped); err != nil {
		return err
	}
	t.c.ActAs(engine.Actor{})
	return t.separateOpenItems(j)
}

// outputOf turns what a person or their program sent into the document that the engine expects.
func (t *turn) outputOf(j *job, sent *dom.Node) (*dom.Node, error) {
	form, err := t.caches.Form(t.ctx, j.Key())
	if err != nil {
		return nil, err
	}
	stored := cache.Draft{}
	if sent == nil {
		stored = j.Draft
	}
	source, err := t.sourceOf(t.ctx, j.Input, stored)
	if err == nil && sent == nil {
		sent, err = draftOutput(form, source)
	}
	if err != nil {
		return nil, err
	}
	work := j.task.Work
	for value := range sent.Elements() {
		if name := value.Name.Local; !declares(work.Outputs, name) && !declares(work.Inputs, name) {
			return nil, fault.Invalid("%s has no variable %s", j.task.Name, name)
		}
	}
	return form.Enforce(source.Input, arrangeOutput(work, sent, source.Input), source.Now)
}

// arrangeOutput puts a task's outputs in order. One that must be there and was not sent keeps its input value.
func arrangeOutput(work *model.Work, sent, input *dom.Node) *dom.Node {
	output := dom.NewElement(work.DataRoot)
	for _, variable := range work.Outputs {
		value := sent.Child(variable.Name)
		if value == nil && !variable.Optional && !variable.Flag {
			value = input.Child(variable.Name)
		}
		output.Append(value.Clone())
	}
	return output
}

// AddInstance adds an instance to the dynamic task of a started item, and allocates it to that item's holder.
func (s *Service) AddInstance(ctx context.Context, by org.Actor, key engine.Key, value *dom.Node) (added engine.Key, err error) {
	err = s.act(ctx, by, key, OpAddInstance, func(t *turn, j *job) error {
		if added, err = t.c.AddInstance(key, value.Clone()); err != nil {
			return err
		}
		run, err := t.c.Run(added)
		if err != nil {
			return err
		}
		sibling, err := t.add(run)
		if err != nil {
			return err
		}
		sibling.Audience, sibling.Named, sibling.Separated = j.Audience, j.Named, j.Separated
		if err := t.attachPolicy(sibling); err != nil {
			return err
		}
		return t.hand(sibling, j.Holder, ItemAllocated, "they added it")
	})
	return added, err
}
