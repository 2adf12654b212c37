package kernel

import (
	"slices"
	"time"

	"ketch/engine/model"
	"ketch/internal/fault"
)

// never is the due time of a timer that, as things stand, will not fire.
var never time.Time

// storable returns a due time in whole milliseconds, and within the years that every store can hold.
func storable(due time.Time) time.Time {
	switch epoch := time.Unix(1, 0).UTC(); {
	case due.IsZero() || due.Year() >= 9999:
		return never
	case due.Before(epoch):
		return epoch
	default:
		return due.Truncate(time.Millisecond)
	}
}

// timerList is a step's working copy of the timers of one execution that are pending or failed.
type timerList struct {
	open    []*Timer
	changed map[ID]*Timer
	dropped []ID
}

func (t *Timer) ends() bool { return t.Effect == model.Completes || t.Effect == model.Interrupts }

func (t *Timer) dueBy(instant time.Time) bool {
	return t.Status == TimerPending && !t.Due.IsZero() && !t.Due.After(instant)
}

// Schedule gives a live run a further timer, which either notifies or
// completes it. Of t it uses the name, the effect, the due time and Every.
func (s *Step) Schedule(id ID, t Timer) error {
	r, err := s.liveRun(id)
	switch {
	case err != nil:
		return err
	case t.Effect != model.Notifies && (t.Effect != model.Completes || !r.IsItem()):
		return fault.Invalid("a scheduled timer can notify, or complete a work item, but not %s %s", t.Effect, r.task.Name)
	}
	return s.retime(r, func() error {
		return s.addTimer(r, &Timer{Name: t.Name, Effect: t.Effect, Status: TimerPending, Due: storable(t.Due), Every: t.Every})
	})
}

func (s *Step) timerList(o owner) (*timerList, error) {
	if list := s.timers[o.id()]; list != nil {
		return list, nil
	}
	list := &timerList{}
	if o.timed() {
		stored, err := s.reader.Timers(o.id())
		if err != nil {
			return nil, err
		}
		for _, t := range stored {
			if t.Status != TimerFired {
				list.open = append(list.open, new(*t))
			}
		}
	}
	s.timers[o.id()] = list
	return list, nil
}

// openTimers lists the timers of an execution that are pending or failed.
func (s *Step) openTimers(o owner) ([]*Timer, error) {
	if !o.timed() {
		return nil, nil
	}
	list, err := s.timerList(o)
	if err != nil {
		return nil, err
	}
	return slices.Clone(list.open), nil
}

func (s *Step) addTimer(o owner, t *Timer) error {
	list, err := s.timerList(o)
	if err != nil {
		return err
	}
	t.ID, t.Owner = s.nextID(), o.id()
	list.open = append(list.open, t)
	s.saveTimer(o, t)
	return nil
}

// saveTimer records a change to one of an execution's open timers.
func (s *Step) saveTimer(o owner, t *Timer) {
	list := s.timers[o.id()]
	put(&list.changed, t.ID, t)
	list.open = slices.DeleteFunc(list.open, func(t *Timer) bool { return t.Status == TimerFired })
	list.summarise(o)
}

func (s *Step) dropTimer(o owner, t *Timer) {
	list := s.timers[o.id()]
	delete(list.changed, t.ID)
	if !s.isNew(t.ID) {
		list.dropped = append(list.dropped, t.ID)
	}
	list.open = slices.DeleteFunc(list.open, func(open *Timer) bool { return open == t })
	list.summarise(o)
}

// stopTimers drops the open timers of an execution. Those that have fired stay, as its history.
func (s *Step) stopTimers(o owner) error {
	timers, err := s.openTimers(o)
	for _, t := range timers {
		s.dropTimer(o, t)
	}
	return err
}

// summarise keeps what an execution's record says of its timers true.
func (l *timerList) summarise(o owner) {
	timed := len(l.open) > 0
	switch o := o.(type) {
	case *net:
		o.Timed, o.changed = timed, true
	case *run:
		o.Timed, o.Due, o.changed = timed, l.earliest((*Timer).ends), true
		if o.Due.IsZero() {
			o.Due = l.earliest(func(*Timer) bool { return true })
		}
	}
}

func (l *timerList) earliest(counts func(*Timer) bool) time.Time {
	due := never
	for _, t := range l.open {
		if t.Status == TimerPending && !t.Due.IsZero() && counts(t) && (due.IsZero() || t.Due.Before(due)) {
			due = t.Due
		}
	}
	return due
}

// retime makes a change to an execution's timers, and announces a work item whose due time it moves.
func (s *Step) retime(o owner, change func() error) error {
	r, isRun := o.(*run)
	if !isRun {
		return change()
	}
	before := r.Due
	if err := change(); err != nil {
		return err
	}
	if r.live() && !r.Due.Equal(before) {
		s.announce(ItemChanged, r)
	}
	return nil
}

func (s *Step) announceTimer(kind EventKind, o owner, t *Timer) {
	event := Event{Kind: kind, Net: o.id(), Timer: new(*t), Name: t.Name, Text: t.Problem}
	switch o := o.(type) {
	case *net:
		event.Task = model.TaskRef{Net: o.Net}
	case *run:
		event.Net, event.Task, event.Run = o.Net, o.Task, o.snapshot()
	}
	s.emit(event)
}

// announceFailedTimers tells of the timers of a new execution that could not be set.
func (s *Step) announceFailedTimers(o owner) {
	if list := s.timers[o.id()]; list != nil {
		for _, t := range list.open {
			if t.Status == TimerFailed {
				s.announceTimer(DeadlineFailed, o, t)
			}
		}
	}
}
