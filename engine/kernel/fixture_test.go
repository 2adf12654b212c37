package kernel_test

import (
	"fmt"
	"time"

	"ketch/engine/kernel"
	"ketch/engine/model"
	"ketch/internal/xquery"
)

// running is a case in memory.
type running struct {
	kernel.Memory
	process *model.Process
	now     time.Time
}

func newCase(process *model.Process) *running {
	return &running{process: process, now: time.Date(2030, time.March, 4, 9, 0, 0, 0, time.UTC)}
}

func (c *running) step() *kernel.Step {
	return kernel.NewStep(c.process, c.Case, &c.Memory, kernel.Env{Now: c.now, Case: "1", Instances: kernel.InstancesAuto})
}

// do runs a command and keeps its changes, unless it is refused.
func (c *running) do(command func(*kernel.Step) error) (kernel.Changes, error) {
	step := c.step()
	if err := command(step); err != nil {
		return kernel.Changes{}, err
	}
	changes := step.Changes()
	c.Apply(changes)
	return changes, nil
}

func (c *running) runs(net kernel.ID) []*kernel.Run {
	runs, _ := c.LiveRuns(net, "")
	return runs
}

// items lists the live work items at any depth.
func (c *running) items(net kernel.ID) (items []*kernel.Run) {
	for _, run := range c.runs(net) {
		if run.IsItem() {
			items = append(items, run)
		} else {
			items = append(items, c.items(run.Subnet)...)
		}
	}
	return items
}

func query(source string) *model.Expression {
	compiled, err := xquery.Compile(source)
	if err != nil {
		panic(err)
	}
	return &model.Expression{Source: source, Query: compiled}
}

// newNet returns a net with only its input and output conditions.
func newNet(id string) *model.Net {
	net := &model.Net{ID: id, Signature: model.Signature{DataRoot: id}}
	net.Starts, net.End = []*model.Condition{addCondition(net)}, addCondition(net)
	return net
}

func addCondition(net *model.Net) *model.Condition {
	condition := &model.Condition{ID: fmt.Sprint("c", len(net.Conditions))}
	net.Conditions = append(net.Conditions, condition)
	return condition
}

// addTask adds an atomic task with an XOR-join and an AND-split.
func addTask(net *model.Net, in, out []*model.Condition) *model.Task {
	id := fmt.Sprint("t", len(net.Tasks))
	task := &model.Task{
		ID: id, Name: id, Kind: model.Atomic, Join: model.Xor, Split: model.And, In: in,
		Work: &model.Work{ID: id, Signature: model.Signature{DataRoot: id}},
	}
	for _, condition := range out {
		task.Out = append(task.Out, &model.Flow{To: condition})
	}
	net.Tasks = append(net.Tasks, task)
	return task
}

// multiply gives a task a fixed number of instances.
func multiply(task *model.Task, instances, threshold int) {
	task.Instances = &model.MultiInstance{
		Minimum: model.Bound{Value: 1}, Maximum: model.Bound{Value: instances}, Threshold: model.Bound{Value: threshold},
		Source:    query(fmt.Sprintf("<all>{for $i in 1 to %d return <part>{$i}</part>}</all>", instances)),
		Splitter:  query("/all/part"),
		Parameter: "part",
	}
}

func processOf(nets ...*model.Net) *model.Process {
	process := &model.Process{Language: model.YAWL, Root: nets[0], Nets: nets}
	process.Link()
	return process
}
