package kernel

import "errors"

// FailTimers turns the due timers of an execution into incidents. It is for a
// fresh step after CheckTimers has failed, so that they are not tried for ever.
func (s *Step) FailTimers(id ID, problem string) error {
	o, err := s.execution(id)
	if err != nil {
		return err
	}
	failed, err := s.failDue(o, problem)
	if failed || err != nil {
		return err
	}
	// What failed was due only by a re-evaluation, which was lost with that step.
	if err := s.reevaluate(o); err != nil {
		return err
	}
	_, err = s.failDue(o, problem)
	return err
}

func (s *Step) failDue(o owner, problem string) (failed bool, err error) {
	err = s.retime(o, func() error {
		timers, err := s.openTimers(o)
		for _, t := range timers {
			if t.dueBy(s.env.Now) {
				t.Status, t.Problem, failed = TimerFailed, problem, true
				s.saveTimer(o, t)
				s.announceTimer(DeadlineFailed, o, t)
			}
		}
		return err
	})
	return failed, err
}

// RetryTimers makes the failed timers of an execution pending again. One that
// never got a due time is computed anew from the present data, and may fail again.
func (s *Step) RetryTimers(id ID) error {
	o, err := s.execution(id)
	if err != nil {
		return err
	}
	timers, err := s.openTimers(o)
	if err != nil {
		return err
	}
	return s.retime(o, func() error {
		for _, t := range timers {
			if t.Status == TimerFailed {
				if err := s.retry(o, t); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (s *Step) retry(o owner, t *Timer) error {
	if !t.Due.IsZero() {
		t.Status, t.Problem = TimerPending, ""
		s.saveTimer(o, t)
		return nil
	}
	r, isRun := o.(*run)
	if !isRun || r.task.Activity != nil {
		return s.recompute(o, t)
	}
	n, err := s.net(r.Net)
	if err != nil {
		return err
	}
	alarm, err := s.readAlarm(n, r.task)
	if bad, ok := errors.AsType[*DataError](err); ok {
		t.Problem = bad.Error()
		s.saveTimer(r, t)
		s.announceTimer(DeadlineFailed, r, t)
		return nil
	}
	if err != nil {
		return err
	}
	s.dropTimer(r, t)
	return s.armTask(n, r, alarm)
}
