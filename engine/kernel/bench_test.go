package kernel_test

import (
	"fmt"
	"testing"

	"ketch/engine/kernel"
	"ketch/engine/model"
	"ketch/internal/xsd"
)

// benchmarkSteps works whole cases, launches included, and reports the time of each start and completion.
func benchmarkSteps(b *testing.B, process *model.Process) {
	steps := 0
	for b.Loop() {
		c := newCase(process)
		var waiting []kernel.ID
		do := func(command func(*kernel.Step) error) {
			changes, err := c.do(command)
			if steps++; err != nil {
				b.Fatal(err)
			}
			for _, event := range changes.Events {
				if event.Kind == kernel.ItemEnabled || event.Kind == kernel.ItemFired {
					waiting = append(waiting, event.Run.ID)
				}
			}
		}
		for do(func(s *kernel.Step) error { return s.Launch(nil) }); len(waiting) > 0; waiting = waiting[1:] {
			do(func(s *kernel.Step) error { return s.Start(waiting[0]) })
			do(func(s *kernel.Step) error { return s.Complete(waiting[0], nil) })
		}
		if c.Case.Status != kernel.CaseCompleted {
			b.Fatalf("the case is %s", c.Case.Status)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(steps), "ns/step")
}

func BenchmarkInstances(b *testing.B) {
	for _, instances := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(instances), func(b *testing.B) {
			net := newNet("Net")
			net.Variables = []*model.Variable{{Declaration: xsd.Declaration{Name: "results"}}}
			task := addTask(net, net.Starts, []*model.Condition{net.End})
			multiply(task, instances, instances)
			task.Instances.Result, task.Instances.Joiner, task.Instances.Target = query("<one/>"), query("<results>{/*/one}</results>"), "results"
			benchmarkSteps(b, processOf(net))
		})
	}
}

// BenchmarkTasks runs a chain in which every tenth task splits into two branches that meet in an OR-join.
func BenchmarkTasks(b *testing.B) {
	for _, tasks := range []int{100, 1_000} {
		b.Run(fmt.Sprint(tasks), func(b *testing.B) {
			net := newNet("Net")
			last := net.Starts
			for len(net.Tasks) < tasks-1 {
				next := []*model.Condition{addCondition(net)}
				if len(net.Tasks)%10 == 5 {
					left, right, joined := addCondition(net), addCondition(net), addCondition(net)
					addTask(net, last, []*model.Condition{left, right})
					addTask(net, []*model.Condition{left}, []*model.Condition{joined})
					addTask(net, []*model.Condition{joined, right}, next).Join = model.Or
				} else {
					addTask(net, last, next)
				}
				last = next
			}
			addTask(net, last, []*model.Condition{net.End})
			benchmarkSteps(b, processOf(net))
		})
	}
}
