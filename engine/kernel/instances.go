package kernel

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/fault"
)

// AddInstance adds an instance to the dynamic task of an executing work item.
// The value stands for the split element.
func (s *Step) AddInstance(id ID, value *dom.Node) (added ID, err error) {
	err = s.work(id, func(n *net, r *run) error {
		if err := s.roomForInstance(n, r); err != nil {
			return err
		}
		part, err := acceptPart(r.task, value)
		if err != nil {
			return err
		}
		inputs, err := s.assembleInputs(n, r.task, []*dom.Node{part})
		if err != nil {
			return err
		}
		instance, err := s.addItem(n, r.task, inputs[0])
		if err == nil {
			added = instance.ID
		}
		return err
	})
	return added, err
}

// CanAddInstance returns why AddInstance would refuse any value, or nil.
func (s *Step) CanAddInstance(id ID) error { return s.work(id, s.roomForInstance) }

func (s *Step) roomForInstance(n *net, r *run) error {
	task := r.task
	if task.Instances == nil || !task.Instances.Dynamic {
		return fault.Conflict("%s does not allow instances to be added", task.Name)
	}
	if r.Status != Executing {
		return notStarted(r)
	}
	maximum, err := s.bound(n, task, "maximum", task.Instances.Maximum)
	switch count := n.Tasks.Get(task.ID).Instances; {
	case err != nil:
		return err
	case count >= maximum:
		return fault.Conflict("%s has %d instances, which is its maximum", task.Name, count)
	case count >= MaxInstances:
		return tooManyInstances(task)
	}
	return nil
}

// acceptPart checks a caller's split element against the parameter that it stands for.
func acceptPart(task *model.Task, value *dom.Node) (*dom.Node, error) {
	at := inTask(task, "the value of the new instance", "", nil).callers()
	if value == nil {
		return nil, at.fail(InvalidData, fmt.Errorf("%s is missing", task.Instances.Parameter))
	}
	part := value.Clone()
	if err := clean(part, true); err != nil {
		return nil, at.fail(InvalidData, err)
	}
	parameter := named(task.Work.Inputs, task.Instances.Parameter)
	if parameter == nil || task.Net.Rules.UncheckedOutput {
		return part, nil
	}
	dropHints(part, parameter)
	return part, validateValue(at, parameter, rename(part, parameter.Name))
}

// splitData returns one element for each instance of a task.
func (s *Step) splitData(n *net, task *model.Task) ([]*dom.Node, error) {
	mi := task.Instances
	data, err := s.netData(n)
	if err != nil {
		return nil, err
	}
	source, err := s.element(inTask(task, "the query for the data to split", "", mi.Source), data)
	if err != nil {
		return nil, err
	}
	at := inTask(task, "the splitting query", "", mi.Splitter)
	parts, err := s.elements(at, dom.NewDocument(source))
	if err != nil {
		return nil, err
	}
	minimum, err := s.bound(n, task, "minimum", mi.Minimum)
	if err != nil {
		return nil, err
	}
	maximum, err := s.bound(n, task, "maximum", mi.Maximum)
	switch count := len(parts); {
	case err != nil:
		return nil, err
	case count < max(minimum, 1):
		return nil, at.fail(InstanceCount, fmt.Errorf("it gives %d instances, and the task needs at least %d", count, max(minimum, 1)))
	case count > maximum:
		return nil, at.fail(InstanceCount, fmt.Errorf("it gives %d instances, and the task allows at most %d", count, maximum))
	case count > MaxInstances:
		return nil, tooManyInstances(task)
	}
	return parts, nil
}

func tooManyInstances(task *model.Task) error {
	return fault.Limit("task %s in net %s would have more than %d instances", task.ID, task.Net.ID, MaxInstances)
}

// bound reads a number of instances. The answer to a query is kept until the
// net's data changes, so that completing an instance need not load that data.
func (s *Step) bound(n *net, task *model.Task, which string, bound model.Bound) (int, error) {
	if bound.Query == nil {
		return bound.Value, nil
	}
	if value, known := n.Bounds[bound.Query.Source]; known {
		return value, nil
	}
	data, err := s.netData(n)
	if err != nil {
		return 0, err
	}
	at := inTask(task, "the instance", which, bound.Query)
	text, err := s.text(at, data)
	if err != nil {
		return 0, err
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || value != math.Trunc(value) {
		return 0, at.fail(QueryFailed, fmt.Errorf("it gives %q, which is not a whole number", abridged(text)))
	}
	put(&n.Bounds, bound.Query.Source, int(max(0, min(value, math.MaxInt32))))
	n.changed = true
	return n.Bounds[bound.Query.Source], nil
}

// A task's Results scope holds each instance's result under its rank in the
// order of completion, and the latest mapped values under their variables'
// names. No variable's name begins with a digit.
func resultName(rank int) string { return fmt.Sprintf("%09d", rank) }

func isResultName(name string) bool { return name[0] == '0' }

// finishInstance holds the output of one of a task's instances until the task exits.
func (s *Step) finishInstance(n *net, r *run, out output, values []assignment, how ending) error {
	task, mi := r.task, r.task.Instances
	state := n.Tasks.Get(task.ID)
	state.Closed++
	state.Completed++
	if mi.Result != nil {
		result, err := s.element(inTask(task, "the query for an instance's result", "", mi.Result), out.asDocument())
		if err != nil {
			return err
		}
		values = append(values, assignment{name: resultName(state.Completed), value: result})
	}
	for _, held := range values {
		if state.Results == 0 {
			state.Results = s.nextID()
		}
		if err := s.scope(state.Results).store(held.name, held.wrapped()); err != nil {
			return err
		}
	}
	n.setTask(task, state)
	threshold, err := s.bound(n, task, "threshold", mi.Threshold)
	if err != nil {
		return err
	}
	if state.Closed < state.Instances && state.Completed < threshold {
		return s.closeRun(r, how)
	}
	return s.joinInstances(n, r, how)
}

func (s *Step) cancelInstance(n *net, r *run) error {
	state := n.Tasks.Get(r.task.ID)
	state.Closed++
	n.setTask(r.task, state)
	switch {
	case state.Closed < state.Instances:
		return s.closeRun(r, cancellation)
	case state.Completed > 0:
		return s.joinInstances(n, r, cancellation)
	default:
		return s.leave(visit{n, r.task, r}, cancellation)
	}
}

// joinInstances writes what a task's instances gave to the net, and exits the task.
func (s *Step) joinInstances(n *net, last *run, how ending) error {
	task, mi := last.task, last.task.Instances
	held, err := s.scope(n.Tasks.Get(task.ID).Results).all()
	if err != nil {
		return err
	}
	results := dom.NewElement(signature(task).DataRoot)
	var values []assignment
	for _, entry := range held {
		if isResultName(entry.name) {
			results.Append(entry.node.FirstElement())
		} else {
			values = append(values, unwrapped(entry.name, entry.node))
		}
	}
	if mi.Result != nil && mi.Joiner != nil {
		at := inTask(task, "the joining query for", mi.Target, mi.Joiner)
		joined, err := s.element(at, dom.NewDocument(results))
		if err != nil {
			return err
		}
		if !n.model.Rules.UncheckedMappings {
			if err := validateValue(at, n.model.Variable(mi.Target), joined); err != nil {
				return err
			}
		}
		values = append(values, assignment{name: cmp.Or(mi.Target, joined.Name.Local), value: joined})
	}
	if err := s.writeNet(n, values); err != nil {
		return err
	}
	return s.exit(visit{n, task, last}, how)
}

// wrapped returns an assignment as one element, for holding.
func (a assignment) wrapped() *dom.Node {
	wrapper := dom.NewElement("held", a.value)
	if a.flag {
		wrapper.SetAttr("flag", "set")
	}
	return wrapper
}

func unwrapped(name string, wrapper *dom.Node) assignment {
	return assignment{name: name, value: wrapper.FirstElement(), flag: wrapper.Attr("flag") != ""}
}
