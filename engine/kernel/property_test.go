package kernel_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"ketch/engine/kernel"
	"ketch/engine/model"
	"ketch/internal/fault"
	"ketch/internal/xstime"
)

// randomNets draws nets of any shape, sound or not, with every kind of gate and task.
type randomNets struct {
	*rand.Rand
	nets []*model.Net
}

func some[T any](r *rand.Rand, from []T, least, most int) (picked []T) {
	for _, i := range r.Perm(len(from))[:min(len(from), least+r.IntN(most-least+1))] {
		picked = append(picked, from[i])
	}
	return picked
}

func (r *randomNets) net(depth int) *model.Net {
	net := newNet(fmt.Sprint("n", len(r.nets)))
	r.nets = append(r.nets, net)
	for range 3 + r.IntN(4) {
		addCondition(net)
	}
	inner := net.Conditions[2:]
	addTask(net, net.Starts, some(r.Rand, inner, 2, 3))
	addTask(net, some(r.Rand, inner, 1, 3), []*model.Condition{net.End})
	for range 2 + r.IntN(4) {
		addTask(net, some(r.Rand, inner, 1, 3), some(r.Rand, inner, 1, 2))
	}
	for _, task := range net.Tasks {
		r.gates(task)
		r.kind(task, depth)
		if r.IntN(4) == 0 {
			task.CancelsConditions, task.CancelsTasks = some(r.Rand, inner, 0, 2), some(r.Rand, net.Tasks, 0, 2)
		}
	}
	return net
}

func (r *randomNets) gates(task *model.Task) {
	gates := []model.Gate{model.And, model.Xor, model.Or, model.Or}
	task.Join, task.Split = gates[r.IntN(4)], gates[r.IntN(3)]
	for i, flow := range task.Out {
		if task.Split != model.And {
			flow.Default = i == len(task.Out)-1
			if !flow.Default || task.Split == model.Or {
				flow.Predicate = query([]string{"true()", "false()"}[r.IntN(2)])
			}
		}
	}
}

func (r *randomNets) kind(task *model.Task, depth int) {
	switch r.IntN(10) {
	case 0:
		task.Kind, task.Work = model.Empty, nil
	case 1:
		if depth < 2 {
			task.Kind, task.Work, task.Subnet = model.Composite, nil, r.net(depth+1)
		}
	case 2:
		multiply(task, 3, 1+r.IntN(3))
	case 3:
		task.Timers = []*model.Timer{{Effect: model.Completes, OnStart: r.IntN(2) == 0, After: &xstime.Duration{Seconds: 60}}}
	}
}

// auditor checks what must hold whenever a case is at rest.
type auditor struct {
	*running
	t *testing.T
	// How often an OR-join with both marked and unmarked inputs was checked, by its answer.
	orJoins map[bool]int
}

func (a auditor) audit(id kernel.ID) {
	instance, _ := a.Net(id)
	net, runs := a.process.Net(instance.Net), a.runs(id)
	if open := instance.Status == kernel.NetRunning; open != (len(runs) > 0) {
		a.t.Fatalf("net instance %d is %s with %d live runs", id, instance.Status, len(runs))
	}
	if instance.Status == kernel.NetRunning && instance.Marking[net.End.ID] > 0 {
		a.t.Fatalf("net instance %d runs on with a token on its output condition", id)
	}
	for _, task := range net.Tasks {
		if instance.Status == kernel.NetRunning || instance.Status == kernel.NetDeadlocked {
			a.auditTask(instance, task, slices.DeleteFunc(slices.Clone(runs), func(r *kernel.Run) bool { return r.Task != task.Ref() }))
		}
	}
	for _, run := range runs {
		if !run.IsItem() {
			a.audit(run.Subnet)
		}
	}
}

func (a auditor) auditTask(instance *kernel.NetInstance, task *model.Task, runs []*kernel.Run) {
	state := instance.Tasks[task.ID]
	offered := slices.ContainsFunc(runs, func(r *kernel.Run) bool { return r.Status == kernel.Enabled })
	if state.Busy() {
		if offered || len(runs) == 0 || len(runs) != state.Instances-state.Closed {
			a.t.Fatalf("the busy task %s is %+v with %d live runs, enabled: %v", task.ID, state, len(runs), offered)
		}
		return
	}
	enabled, decided := a.joinAllows(instance, task)
	if decided && (offered != enabled || len(runs) > 1 || len(runs) == 1 && !offered) {
		a.t.Fatalf("task %s (%s-join) in %s has %d live runs with the marking %v; enabled should be %v",
			task.ID, task.Join, instance.Net, len(runs), instance.Marking, enabled)
	}
}

func (a auditor) joinAllows(instance *kernel.NetInstance, task *model.Task) (enabled, decided bool) {
	marked := 0
	for _, input := range task.In {
		marked += min(instance.Marking[input.ID], 1)
	}
	switch {
	case marked == 0 || marked == len(task.In) || task.Join == model.Xor:
		return marked > 0, true
	case task.Join == model.And:
		return false, true
	}
	if enabled, decided = (bruteForce{task.Net, task}).enabled(instance); decided {
		a.orJoins[enabled]++
	}
	return enabled, decided
}

// auditClosed checks that nothing outlives a run: no timer, no subnet, no run below it.
func (a auditor) auditClosed() {
	reachable := a.items(kernel.Root)
	for id := range a.Case.LastID + 1 {
		run, _ := a.Run(id)
		if run == nil {
			continue
		}
		timers, _ := a.Timers(id)
		if pending := slices.ContainsFunc(timers, func(t *kernel.Timer) bool { return t.Status == kernel.TimerPending }); pending && !run.Status.Live() {
			a.t.Fatalf("the closed run %d has a pending timer", id)
		}
		if run.IsItem() && run.Status.Live() != slices.Contains(reachable, run) {
			a.t.Fatalf("run %d is %s, and the tree of executions disagrees", id, run.Status)
		}
	}
}

func randomCommand(r *rand.Rand, item *kernel.Run) func(*kernel.Step) error {
	return func(s *kernel.Step) error {
		switch roll := r.IntN(10); {
		case roll == 0:
			return s.Skip(item.ID)
		case roll < 4 && item.Timed:
			return s.Expire(item.ID)
		case item.Status == kernel.Executing:
			return s.Complete(item.ID, nil)
		}
		return s.Start(item.ID)
	}
}

func TestRandomNetsKeepTheInvariantsAndOrJoinsAgreeWithBruteForce(t *testing.T) {
	orJoins := map[bool]int{}
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			draw := randomNets{Rand: rand.New(rand.NewPCG(seed, 0))}
			draw.net(0)
			a := auditor{newCase(processOf(draw.nets...)), t, orJoins}
			command := func(s *kernel.Step) error { return s.Launch(nil) }
			for range 25 {
				before := fmt.Sprint(a.Net(kernel.Root))
				if _, err := a.do(command); errors.Is(err, fault.ErrLimit) { // an endless loop of empty tasks
					if after := fmt.Sprint(a.Net(kernel.Root)); after != before {
						t.Fatalf("a refused command changed %s to %s", before, after)
					}
					return
				} else if err != nil {
					t.Fatal(err)
				}
				a.audit(kernel.Root)
				a.auditClosed()
				items := a.items(kernel.Root)
				if len(items) == 0 {
					return
				}
				command = randomCommand(draw.Rand, items[draw.IntN(len(items))])
			}
		})
	}
	if t.Logf("OR-joins: %d enabled, %d waiting", orJoins[true], orJoins[false]); min(orJoins[true], orJoins[false]) < 200 {
		t.Error("too few OR-joins were compared for the test to mean much")
	}
}
