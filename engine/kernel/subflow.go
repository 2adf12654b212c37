package kernel

import (
	"slices"

	"ketch/internal/dom"
)

// call begins an XPDL block or subflow activity, and returns the values of its formal parameters.
func (s *Step) call(n *net, r *run) (*dom.Node, error) {
	sc, err := s.visitScope(visit{n, r.task, r})
	if err != nil {
		return nil, err
	}
	input, err := s.bind(r.task, r.task.Activity.Arguments, sc)
	if err != nil {
		return nil, err
	}
	if r.Input, err = s.spent.text(input); err != nil {
		return nil, err
	}
	if err := s.startDeadlines(r); err != nil {
		return nil, err
	}
	s.announceFailedTimers(r)
	return input, nil
}

// finishCall ends a block or subflow activity whose net has completed. An
// INOUT parameter that the subflow left as it was is not written back.
func (s *Step) finishCall(v visit, document *dom.Node, how ending) error {
	sc, err := s.visitScope(v)
	if err != nil {
		return err
	}
	arguments := v.task.Activity.Arguments
	values, err := changedSince(v.run.Input, slices.Collect(document.Elements()))
	if err != nil {
		return err
	}
	for _, argument := range arguments {
		if value := document.Child(argument.Formal.Name); argument.From == nil && value != nil {
			values = append(values, value)
		}
	}
	results, err := returned(inTask(v.task, "the result of subflow", v.task.Subnet.ID, nil), arguments, values, sc)
	if err != nil {
		return err
	}
	if err := sc.write(results...); err != nil {
		return err
	}
	return s.exit(v, how)
}

// spawn asks for a case of another process, which owes nothing to this one.
func (s *Step) spawn(v visit, sc *scope) error {
	activity := v.task.Activity
	input, err := s.bind(v.task, activity.Arguments, sc)
	if err != nil {
		return err
	}
	input.Children = slices.DeleteFunc(input.Children, isEmpty) // null is no valid launch value of most types
	text, err := s.spent.text(input)
	if err != nil {
		return err
	}
	s.emit(Event{Kind: Spawned, Net: v.net.ID, Task: v.task.Ref(), Process: activity.Spawns, Text: text})
	return nil
}
