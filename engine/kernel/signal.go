package kernel

import (
	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/fault"
)

// SignalActivityInstance completes the task that an activity instance is a
// visit to, started or not. For a YAWL item the values are outputs, and the
// other outputs take their defaults.
func (s *Step) SignalActivityInstance(id ID, values []*dom.Node) error {
	return s.command(func() error {
		activity, err := s.findActivity(id)
		if err != nil {
			return err
		}
		if activity == nil {
			return fault.NotFound("the case has no activity instance %d", id)
		}
		r, err := s.liveRun(activity.Run)
		if err != nil {
			return err
		}
		return s.signal(r, values)
	})
}

// SignalExecution is as SignalActivityInstance for a task that has no activity
// instance. A run names one visit. A net instance stands for whichever task it
// waits in at that moment, if that is only one.
func (s *Step) SignalExecution(id ID, values []*dom.Node) error {
	return s.command(func() error {
		o, err := s.execution(id)
		if err != nil {
			return err
		}
		if n, ok := o.(*net); ok {
			if id, err = s.waitingIn(n); err != nil {
				return err
			}
		}
		r, err := s.liveRun(id)
		if err != nil {
			return err
		}
		if r.Activity != 0 {
			return &BlockedError{r.Activity}
		}
		return s.signal(r, values)
	})
}

// waitingIn returns the one run that a net instance waits in, looking into blocks that have no activity instance.
func (s *Step) waitingIn(n *net) (ID, error) {
	runs, err := s.allLiveRuns(n)
	switch {
	case err != nil:
		return 0, err
	case len(runs) == 0:
		return 0, fault.Conflict("net %s is %s and waits in no task", n.Net, n.Status)
	case len(runs) > 1:
		return 0, fault.Conflict("net %s waits in %d branches; signal the execution of one of them", n.Net, len(runs))
	case !isBlock(runs[0].task) || runs[0].Activity != 0:
		return runs[0].ID, nil
	}
	if n, err = s.net(runs[0].Subnet); err != nil {
		return 0, err
	}
	return s.waitingIn(n)
}

func isBlock(task *model.Task) bool { return task.Subnet != nil && task.Subnet.Rules.SeesOuterScope }

func (s *Step) signal(r *run, given []*dom.Node) error {
	if !r.IsItem() && !isBlock(r.task) {
		return fault.Conflict("%s waits for its subnet, and ends only with that", r.task.Name)
	}
	n, err := s.workableNet(r)
	if err != nil {
		return err
	}
	v, how := visit{n, r.task, r}, ending{status: Completed}
	if r.task.Activity == nil {
		values, err := s.acceptValues(inTask(r.task, "the output", "", nil).callers(), given, func(name string) (*model.Variable, error) {
			return named(r.task.Work.Outputs, name), nil
		})
		if err != nil {
			return err
		}
		return s.force(n, r, values, how)
	}
	values, err := s.acceptResults(v, given)
	if err != nil {
		return err
	}
	if caught, err := s.conclude(v, values); caught || err != nil {
		return err
	}
	return s.exit(v, how)
}
