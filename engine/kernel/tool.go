package kernel

import (
	"errors"
	"slices"

	"ketch/engine/model"
	"ketch/internal/dom"
)

// draft is a scope with writes that are held back: an activity that fails writes nothing.
type draft struct {
	*scope
	writes []*dom.Node
}

func (d *draft) Lookup(name string) (*model.Variable, *dom.Node, error) {
	variable, value, err := d.scope.Lookup(name)
	for _, written := range slices.Backward(d.writes) {
		if written.Name.Local == name {
			return variable, written, err
		}
	}
	return variable, value, err
}

// parameters is all that a tool's script sees.
type parameters struct {
	model.Scope // for the time
	arguments   []model.Argument
	values      *dom.Node
}

func (p parameters) Lookup(name string) (*model.Variable, *dom.Node, error) {
	for _, argument := range p.arguments {
		if argument.Formal.Name == name {
			return argument.Formal, p.values.Child(name), nil
		}
	}
	return nil, nil, nil
}

// perform does what an activity does by itself, after the given results: it
// runs its tools, or spawns its process. If an exception flow caught a tool's
// failure, the activity has ended and nothing was written.
func (s *Step) perform(v visit, results []*dom.Node) (caught bool, err error) {
	sc, err := s.visitScope(v)
	if err != nil {
		return false, err
	}
	d := &draft{sc, results}
	for _, tool := range v.task.Activity.Tools {
		if caught, err := s.runTool(v, tool, d); caught || err != nil {
			return caught, err
		}
	}
	if err := sc.write(d.writes...); err != nil || v.task.Kind != model.Spawning {
		return false, err
	}
	return false, s.spawn(v, sc)
}

func (s *Step) runTool(v visit, tool *model.Tool, d *draft) (caught bool, err error) {
	values, err := s.bind(v.task, tool.Arguments, d)
	if err != nil {
		return false, err
	}
	at := inTask(v.task, "the tool", tool.ID, tool.Script)
	assigned, err := runScript(s, at, parameters{d, tool.Arguments, values}, model.Script.Run)
	if exception, ok := errors.AsType[*model.ExceptionError](err); ok {
		return true, s.raise(v, exception, err)
	}
	if err != nil {
		return false, err
	}
	results, err := returned(at, tool.Arguments, assigned, d.scope)
	d.writes = append(d.writes, results...)
	return false, err
}

// bind gives each formal parameter its value, as the children of one element.
func (s *Step) bind(task *model.Task, arguments []model.Argument, sc model.Scope) (*dom.Node, error) {
	values := dom.NewElement("input")
	for _, argument := range arguments {
		var value *dom.Node
		var err error
		at := inTask(task, "the argument", argument.Formal.Name, argument.From)
		if argument.From != nil {
			value, err = s.scriptValue(at, sc, argument.Formal)
		} else {
			value, err = s.initialValue(at, argument.Formal, sc)
		}
		if err != nil {
			return nil, err
		}
		values.Append(value)
	}
	return values, nil
}

// returned turns the values of formal parameters into those of the variables that they are bound to.
func returned(at site, arguments []model.Argument, values []*dom.Node, sc *scope) ([]*dom.Node, error) {
	var results []*dom.Node
	formals := dom.Node{Children: values}
	for _, argument := range arguments {
		value := formals.Child(argument.Formal.Name)
		if argument.To == "" || value == nil {
			continue
		}
		variable, err := sc.variable(argument.To)
		if err != nil {
			return nil, err
		}
		value = rename(value.Clone(), argument.To)
		if err := clean(value, false); err != nil {
			return nil, at.fail(InvalidData, err)
		}
		if isNull := len(value.Children) == 0; !isNull {
			if err := validateValue(at, variable, value); err != nil {
				return nil, err
			}
		}
		results = append(results, value)
	}
	return results, nil
}
