package kernel

import (
	"cmp"
	"slices"
	"time"

	"ketch/engine/model"
)

// dueTimer is a timer that a check is to fire.
type dueTimer struct {
	owner owner
	*Timer
}

// branch is an exception flow that an asynchronous deadline has taken in this check.
type branch struct {
	run  ID
	flow *model.ExceptionFlow
}

// CheckTimers fires the timers of an execution, and of those below it, that
// are due. The outcome is that of frequent checks: timers fire in the order of
// their due times, and none fires that is due after its scope should have ended.
func (s *Step) CheckTimers(id ID, reevaluate bool) error {
	s.spent = spent{}
	o, err := s.execution(id)
	if err != nil || !o.live() || s.state.Status == CaseSuspended {
		return err
	}
	due, err := s.dueTimers(o, reevaluate)
	if len(due) == 0 || err != nil {
		return err
	}
	end, err := s.endAbove(o, reevaluate)
	if err != nil {
		return err
	}
	taken := map[branch]bool{}
	for _, t := range due {
		if !t.owner.live() || !t.dueBy(end) {
			continue
		}
		if err := s.fireTimer(t.owner, t.Timer, taken); err != nil {
			return err
		}
		if err := s.settle(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Step) dueTimers(top owner, reevaluate bool) (due []dueTimer, err error) {
	err = s.walk(top, func(o owner) error {
		if reevaluate {
			if err := s.reevaluate(o); err != nil {
				return err
			}
		}
		timers, err := s.openTimers(o)
		for _, t := range timers {
			if t.dueBy(s.env.Now) {
				due = append(due, dueTimer{o, t})
			}
		}
		return err
	})
	slices.SortFunc(due, func(a, b dueTimer) int {
		return cmp.Or(a.Due.Compare(b.Due), cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.ID, b.ID))
	})
	return due, err
}

// rank puts a timer that ends its execution after those of the same instant that do not.
func (t dueTimer) rank() int {
	if t.ends() {
		return 1
	}
	return 0
}

// endAbove returns now or, if that is earlier, when a deadline should have ended an execution above this one.
func (s *Step) endAbove(o owner, reevaluate bool) (time.Time, error) {
	end := s.env.Now
	if s.process.Language != model.XPDL {
		return end, nil // only XPDL has timers above work items that end anything
	}
	for {
		var err error
		if o, err = s.parent(o); err != nil || o == nil {
			return end, err
		}
		if reevaluate {
			if err := s.reevaluate(o); err != nil {
				return end, err
			}
		}
		timers, err := s.openTimers(o)
		if err != nil {
			return end, err
		}
		for _, t := range timers {
			if t.ends() && t.dueBy(end) {
				end = t.Due
			}
		}
	}
}
