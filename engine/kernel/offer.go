package kernel

import "ketch/engine/model"

// offer gives an enabled task its work item, if it has none. That takes no token.
func (s *Step) offer(n *net, task *model.Task) error {
	if _, live := n.Tasks.Lookup(task.ID); live {
		return nil
	}
	if enabled, err := s.enabled(n, task); !enabled || err != nil {
		return err
	}
	r, err := s.newRun(n, task, Enabled)
	if err != nil {
		return err
	}
	if err := s.joinChoice(n, r); err != nil {
		return err
	}
	n.setTask(task, TaskState{Run: r.ID})
	return s.enable(n, r)
}

// enable starts the timers of a new work item and announces it.
func (s *Step) enable(n *net, r *run) error {
	if err := s.startTimers(n, r); err != nil {
		return err
	}
	s.announce(ItemEnabled, r)
	s.announceFailedTimers(r)
	return nil
}

// joinChoice marks an item that competes with others for a token.
func (s *Step) joinChoice(n *net, r *run) error {
	for _, condition := range r.task.In {
		if !n.marked(condition) {
			continue
		}
		for _, rival := range condition.To {
			if rival == r.task || rival.Kind != model.Atomic {
				continue
			}
			if state, live := n.Tasks.Lookup(rival.ID); live && !state.Busy() {
				return s.shareChoice(state.Run, r)
			}
			if r.Choice != 0 {
				continue
			}
			enabled, err := s.enabled(n, rival)
			if err != nil {
				return err
			}
			if enabled {
				r.Choice = r.ID
			}
		}
	}
	return nil
}

func (s *Step) shareChoice(rivalID ID, r *run) error {
	rival, err := s.run(rivalID)
	if err != nil {
		return err
	}
	if rival.Choice == 0 {
		rival.Choice = rival.ID
		s.announce(ItemChanged, rival)
	}
	r.Choice = rival.Choice
	return nil
}
