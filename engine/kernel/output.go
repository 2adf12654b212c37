package kernel

import (
	"slices"

	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/xsd"
)

// output is what an instance of a YAWL task completes with.
type output struct {
	document *dom.Node // a root element
	// gaps tells that it was made up and that no valid value could be found for some parameter.
	gaps bool
}

func (o output) asDocument() *dom.Node { return o.document.Parent }

// assignment is a new value for a net variable.
type assignment struct {
	name  string
	value *dom.Node
	flag  bool
}

// checkOutput fills in default values and validates the result.
func checkOutput(at site, task *model.Task, document *dom.Node) error {
	if task.Net.Rules.UncheckedOutput {
		return nil
	}
	next := 0 // where a missing value belongs
	for _, parameter := range signature(task).Outputs {
		value := document.Child(parameter.Name)
		if value != nil {
			next = slices.Index(document.Children, value)
		}
		if parameter.Default != nil && !isEmpty(parameter.Default) && (value == nil || isEmpty(value)) {
			end := next
			if value != nil {
				end++
			}
			value = parameter.Default.Clone()
			value.Parent = document
			document.Children = slices.Replace(document.Children, next, end, value)
		}
		if value != nil {
			next++
		}
	}
	return validate(at, signature(task).OutputRecord, document)
}

// mapOutput runs the completed mappings of a task.
func (s *Step) mapOutput(n *net, task *model.Task, out output) ([]assignment, error) {
	values := make([]assignment, 0, len(task.OutputMappings))
	for _, mapping := range task.OutputMappings {
		variable := n.model.Variable(mapping.To)
		at := inTask(task, "the mapping to", mapping.To, mapping.From)
		value, err := s.element(at, out.asDocument())
		if err == nil && !isEmpty(value) && !n.model.Rules.UncheckedMappings {
			err = validateValue(at, variable, value)
		}
		if err != nil && out.gaps {
			continue // nobody can correct made-up output, so the variable stays as it is
		}
		if err != nil {
			return nil, err
		}
		flag := variable != nil && variable.Flag && holdsFlag(out.document, mapping)
		values = append(values, assignment{mapping.To, value, flag})
	}
	return values, nil
}

func (s *Step) writeNet(n *net, values []assignment) error {
	sc, err := s.netScope(n)
	if err != nil {
		return err
	}
	for _, a := range values {
		n.setFlag(a.name, a.flag)
		if err := sc.write(rename(a.value, a.name)); err != nil {
			return err
		}
	}
	return nil
}

// defaultOutput makes up the output of a started work item. A parameter takes
// the given value, else the item's own input, else its default value, else the
// plainest value of its type. If none of those is valid it is left out.
func defaultOutput(r *run, given []*dom.Node) (output, error) {
	work := r.task.Work
	out := output{document: dom.NewElement(work.DataRoot)}
	dom.NewDocument(out.document)
	if len(work.Outputs) == 0 {
		return out, nil
	}
	input, err := dom.Parse(r.Input)
	if err != nil {
		return out, err
	}
	chosen := dom.Node{Children: given}
	for _, parameter := range work.Outputs {
		candidates := []*dom.Node{chosen.Child(parameter.Name), input.Child(parameter.Name), parameter.Default, plainest(parameter)}
		found := slices.IndexFunc(candidates, func(value *dom.Node) bool {
			return value != nil && validateValue(site{}, parameter, value.Clone()) == nil
		})
		if found >= 0 {
			out.document.Append(candidates[found].Clone())
		} else if !parameter.Flag {
			out.gaps = true
		}
	}
	return out, nil
}

func plainest(parameter *model.Variable) *dom.Node {
	switch {
	case parameter.Flag:
		return nil
	case parameter.Type == "boolean":
		return dom.NewLeaf(parameter.Name, "false")
	case parameter.Type != "string" && xsd.IsBuiltin(parameter.Type):
		return dom.NewLeaf(parameter.Name, "0")
	default:
		return dom.NewElement(parameter.Name)
	}
}
