package kernel

import (
	"ketch/engine/model"
	"ketch/internal/dom"
)

// watched is a scope that remembers a failure to read it, which is Ketch's own and not the script's.
type watched struct {
	model.Scope
	err error
}

func (w *watched) Lookup(name string) (*model.Variable, *dom.Node, error) {
	variable, value, err := w.Scope.Lookup(name)
	if err != nil {
		w.err = err
	}
	return variable, value, err
}

// runScript evaluates the script at a site in the way that do says.
func runScript[T any](s *Step, at site, sc model.Scope, do func(model.Script, model.Scope) (T, error)) (result T, err error) {
	if err := s.stopped(); err != nil {
		return result, err
	}
	if at.expression.Err != nil {
		return result, at.fail(QueryFailed, at.expression.Err)
	}
	w := &watched{Scope: sc}
	result, err = do(at.expression.Script, w)
	if w.err != nil {
		return result, w.err
	}
	return result, at.fail(QueryFailed, err)
}

// scriptValue evaluates a script as a new value of a variable.
func (s *Step) scriptValue(at site, sc model.Scope, as *model.Variable) (*dom.Node, error) {
	value, err := runScript(s, at, sc, func(script model.Script, sc model.Scope) (*dom.Node, error) { return script.Value(sc, as) })
	if err != nil {
		return nil, err
	}
	value = rename(value.Clone(), as.Name)
	return value, at.fail(InvalidData, clean(value, false))
}
