package kernel

import (
	"ketch/engine/model"
	"ketch/internal/dom"
)

// signature describes what goes into and comes out of an instance of a YAWL task.
func signature(task *model.Task) *model.Signature {
	if task.Kind == model.Composite {
		return &task.Subnet.Signature
	}
	return &task.Work.Signature
}

// mapInputs computes the input document of each instance of a YAWL task.
func (s *Step) mapInputs(n *net, task *model.Task) ([]*dom.Node, error) {
	parts := []*dom.Node{nil}
	if task.Instances != nil {
		var err error
		if parts, err = s.splitData(n, task); err != nil {
			return nil, err
		}
	}
	return s.assembleInputs(n, task, parts)
}

// assembleInputs makes one input document for each split element. The other inputs are the same in all.
func (s *Step) assembleInputs(n *net, task *model.Task, parts []*dom.Node) ([]*dom.Node, error) {
	inputs := make([]*dom.Node, len(parts))
	for i := range inputs {
		inputs[i] = dom.NewElement(signature(task).DataRoot)
		dom.NewDocument(inputs[i])
	}
	for _, parameter := range signature(task).Inputs {
		if task.Instances != nil && parameter.Name == task.Instances.Parameter {
			for i, part := range parts {
				inputs[i].Append(part)
			}
			continue
		}
		value, err := s.mapInput(n, task, parameter)
		if err != nil {
			return nil, err
		}
		inputs[0].Append(value)
		if value == nil || len(inputs) == 1 {
			continue
		}
		if err := s.spent.write(parameter.Name, len(value.String())*(len(inputs)-1)); err != nil {
			return nil, err
		}
		for _, input := range inputs[1:] {
			input.Append(value.Clone())
		}
	}
	return inputs, nil
}

// mapInput computes one input, or nil if it is to be left out.
func (s *Step) mapInput(n *net, task *model.Task, parameter *model.Variable) (*dom.Node, error) {
	mapping := mappingTo(task.InputMappings, parameter.Name)
	if mapping == nil {
		return nil, nil
	}
	data, err := s.netData(n)
	if err != nil {
		return nil, err
	}
	at := inTask(task, "the mapping to", parameter.Name, mapping.From)
	value, err := s.element(at, data)
	if err != nil {
		return nil, err
	}
	if task.Kind == model.Atomic {
		if parameter.Flag && !n.flagBehind(mapping) {
			return nil, nil
		}
		if !parameter.Flag && !parameter.Mandatory && isEmpty(value) {
			return nil, nil
		}
		if task.Work.SkipsInputValidation {
			return value, nil
		}
	}
	if n.model.Rules.UncheckedMappings {
		return value, nil
	}
	return value, validateValue(at, parameter, value)
}

func mappingTo(mappings []*model.Mapping, name string) *model.Mapping {
	for _, mapping := range mappings {
		if mapping.To == name {
			return mapping
		}
	}
	return nil
}
