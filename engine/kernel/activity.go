package kernel

import (
	"cmp"
	"slices"

	"ketch/engine/model"
	"ketch/internal/fault"
)

// InstancePolicy says which visits to a task get an activity instance. The zero value acts as InstancesAuto.
type InstancePolicy string

// The policies.
const (
	InstancesAuto   InstancePolicy = "auto" // only those to a task that declares local variables or timers
	InstancesAlways InstancePolicy = "always"
	InstancesNever  InstancePolicy = "never"
)

// Check refuses a process that cannot run under the policy.
func (p InstancePolicy) Check(process *model.Process) error {
	if p != InstancesNever {
		return nil
	}
	for _, net := range process.Nets {
		for _, task := range net.Tasks {
			if len(task.Locals) > 0 {
				return fault.Invalid("activity %s in %s declares the local variable %s, which needs an activity instance, and this server makes none (--activity-instances never)",
					task.ID, net.ID, task.Locals[0].Name)
			}
		}
	}
	return nil
}

// makesOneFor gives local variables their instance under any policy, for the cases that began under another.
func (p InstancePolicy) makesOneFor(task *model.Task) bool {
	return p == InstancesAlways || len(task.Locals) > 0 || (p != InstancesNever && len(task.Timers) > 0)
}

// enterActivity gives a new run its activity instance and local variables, if it is to have them.
func (s *Step) enterActivity(n *net, r *run) error {
	if !s.env.Instances.makesOneFor(r.task) {
		return nil
	}
	r.Activity = s.nextID()
	s.activities = append(s.activities, &ActivityInstance{ID: r.Activity, Run: r.ID})
	if len(r.task.Locals) == 0 {
		return nil
	}
	sc, err := s.visitScope(visit{n, r.task, r})
	if err != nil {
		return err
	}
	return sc.initialise(inTask(r.task, "the initial value of", "", nil), nil)
}

func (s *Step) findActivity(id ID) (*ActivityInstance, error) {
	if s.runs[id] != nil {
		return nil, nil
	}
	if !s.isNew(id) {
		return s.reader.ActivityInstance(id)
	}
	i, found := slices.BinarySearchFunc(s.activities, id, func(a *ActivityInstance, id ID) int { return cmp.Compare(a.ID, id) })
	if !found {
		return nil, nil
	}
	return s.activities[i], nil
}

// Stack lists the activity instances that a run lies in, the innermost first.
func (s *Step) Stack(id ID) ([]ID, error) {
	o, err := s.execution(id)
	var stack []ID
	for ; err == nil && o != nil; o, err = s.parent(o) {
		if r, ok := o.(*run); ok && r.Activity != 0 {
			stack = append(stack, r.Activity)
		}
	}
	return stack, err
}
