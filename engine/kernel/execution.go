package kernel

import "ketch/internal/fault"

// owner is an execution: a *run or a *net. Either can own timers.
type owner interface {
	id() ID
	live() bool
	timed() bool
}

func (r *run) id() ID      { return r.ID }
func (r *run) live() bool  { return r.Status.Live() }
func (r *run) timed() bool { return r.Timed }

func (n *net) id() ID      { return n.ID }
func (n *net) live() bool  { return n.open() }
func (n *net) timed() bool { return n.Timed }

func (s *Step) execution(id ID) (owner, error) {
	if r, err := s.findRun(id); r != nil || err != nil {
		return r, err
	}
	if n, err := s.findNet(id); n != nil || err != nil {
		return n, err
	}
	return nil, fault.NotFound("the case has no execution %d", id)
}

// parent returns the execution above, or nil at the root.
func (s *Step) parent(o owner) (owner, error) {
	if r, ok := o.(*run); ok {
		return s.net(r.Net)
	}
	if parent := o.(*net).Parent; parent != 0 {
		return s.run(parent)
	}
	return nil, nil
}

// walk visits an execution and then all that live below it.
func (s *Step) walk(o owner, visit func(owner) error) error {
	if err := visit(o); err != nil {
		return err
	}
	if r, ok := o.(*run); ok {
		if r.Subnet == 0 {
			return nil
		}
		subnet, err := s.net(r.Subnet)
		if err != nil {
			return err
		}
		return s.walk(subnet, visit)
	}
	runs, err := s.allLiveRuns(o.(*net))
	if err != nil {
		return err
	}
	for _, r := range runs {
		if err := s.walk(r, visit); err != nil {
			return err
		}
	}
	return nil
}
