package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"ketch/engine/model"
	"ketch/internal/fault"
)

// run is a step's working copy of a run.
type run struct {
	Run
	task    *model.Task
	changed bool
}

// ending is how a run closes.
type ending struct {
	status   RunStatus
	deadline string
}

var cancellation = ending{status: Cancelled}

// Run returns a run as it stands in this step.
func (s *Step) Run(id ID) (*Run, error) {
	r, err := s.run(id)
	if err != nil {
		return nil, err
	}
	return &r.Run, nil
}

func (s *Step) run(id ID) (*run, error) {
	r, err := s.findRun(id)
	if r == nil && err == nil {
		err = fault.NotFound("the case has no work item or execution %d", id)
	}
	return r, err
}

func (s *Step) findRun(id ID) (*run, error) {
	if r := s.runs[id]; r != nil || s.isNew(id) || s.nets[id] != nil || id == Root {
		return r, nil
	}
	stored, err := s.reader.Run(id)
	if stored == nil || err != nil {
		return nil, err
	}
	return s.adopt(stored)
}

func (s *Step) adopt(stored *Run) (*run, error) {
	if r := s.runs[stored.ID]; r != nil {
		return r, nil
	}
	r := &run{Run: *stored, task: s.process.Task(stored.Task)}
	if r.task == nil && !r.Status.Live() { // the case has since moved to a version without the task
		return nil, &ClosedError{stored}
	}
	if r.task == nil {
		return nil, fmt.Errorf("run %d is of task %s in net %s, which the process lacks", r.ID, r.Task.Task, r.Task.Net)
	}
	s.runs[r.ID] = r
	return r, nil
}

// liveRun returns a run that still waits.
func (s *Step) liveRun(id ID) (*run, error) {
	r, err := s.run(id)
	if err != nil {
		return nil, err
	}
	if !r.Status.Live() {
		return nil, &ClosedError{r.snapshot()}
	}
	return r, nil
}

// liveRuns lists the live runs of a task, in id order.
func (s *Step) liveRuns(n *net, task *model.Task) ([]*run, error) {
	state, ok := n.Tasks.Lookup(task.ID)
	switch {
	case !ok:
		return nil, nil
	case state.Instances <= 1:
		r, err := s.run(state.Run)
		if err != nil || !r.Status.Live() {
			return nil, err
		}
		return []*run{r}, nil
	case s.isNew(state.Run):
		return s.mergeLive(nil, n.made[task])
	}
	stored, err := s.reader.LiveRuns(n.ID, task.ID)
	if err != nil {
		return nil, err
	}
	return s.mergeLive(stored, n.made[task])
}

// allLiveRuns lists the live runs of a net instance, in id order.
func (s *Step) allLiveRuns(n *net) (live []*run, err error) {
	var stored []*Run
	if n.Tasks.Len() > 0 && !s.isNew(n.ID) {
		if stored, err = s.reader.LiveRuns(n.ID, ""); err != nil {
			return nil, err
		}
	}
	var made []*run
	for _, runs := range n.made {
		made = append(made, runs...)
	}
	return s.mergeLive(stored, made)
}

func (s *Step) mergeLive(stored []*Run, made []*run) ([]*run, error) {
	runs := slices.Clone(made)
	for _, record := range stored {
		r, err := s.adopt(record)
		if err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	runs = slices.DeleteFunc(runs, func(r *run) bool { return !r.Status.Live() })
	slices.SortFunc(runs, func(a, b *run) int { return cmp.Compare(a.ID, b.ID) })
	return runs, nil
}

// newRun begins a visit to a task.
func (s *Step) newRun(n *net, task *model.Task, status RunStatus) (*run, error) {
	r := &run{task: task, changed: true, Run: Run{
		ID: s.nextID(), Net: n.ID, Task: task.Ref(), Number: n.Number, Status: status, EnabledAt: s.env.Now,
	}}
	s.runs[r.ID] = r
	put(&n.made, task, append(n.made[task], r))
	return r, s.enterActivity(n, r)
}

// closeRun ends a run with all that lives in it: its subnet, timers and local variables.
func (s *Step) closeRun(r *run, how ending) error {
	if r.Subnet != 0 {
		subnet, err := s.net(r.Subnet)
		if err != nil {
			return err
		}
		if err := s.closeNet(subnet, NetCancelled, how.within()); err != nil {
			return err
		}
	}
	if err := s.stopTimers(r); err != nil {
		return err
	}
	if len(r.task.Locals) > 0 {
		s.dropScope(r.Activity)
	}
	r.Status, r.Deadline, r.ClosedAt = how.status, how.deadline, s.env.Now
	r.Input, r.Suspended = "", false
	s.announce(ItemClosed, r)
	return nil
}

// within returns how the runs inside a composite task close when it closes so.
func (e ending) within() ending {
	if e.status == Expired {
		return e
	}
	return cancellation
}

// announce records that a run has changed and, if it is a work item, tells of it.
func (s *Step) announce(kind EventKind, r *run) {
	r.changed = true
	if r.IsItem() {
		s.emit(Event{Kind: kind, Net: r.Net, Task: r.Task, Run: r.snapshot()})
	}
}

func (r *run) snapshot() *Run { return new(r.Run) }
