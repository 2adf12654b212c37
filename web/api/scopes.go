package api

import (
	"slices"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/engine/model"
	"ketch/resource/cases"
)

func (s *server) routeScopes(t topic) {
	handle(t, "GET /cases/{id}/executions", "getExecutions", "Get the tree of a case's executions", func(c *call, in *onCase) (execution, error) {
		return answer(executionOf)(s.Cases.Executions(c.ctx, c.by, in.Case))
	})
	handle(t, "GET /scopes/{id}/variables", "getVariables", "Get the variables that an execution or an activity instance sees", func(c *call, in *onScope) (variables, error) {
		return s.inScope(c, in.Scope, sentData{})
	})
	handle(t, "PATCH /scopes/{id}/variables", "setVariables", "Set variables, each in the nearest scope that has its name", func(c *call, in *struct {
		onScope
		sentData
	}) (variables, error) {
		return s.inScope(c, in.Scope, in.sentData)
	})
}

type onScope struct {
	Scope engine.Key `path:"id" json:"-" doc:"As the case gives it, such as 7-3"`
}

type execution struct {
	ID               string      `json:"id"`
	Kind             string      `json:"kind" enum:"net,task"`
	Name             string      `json:"name"`
	Status           string      `json:"status"`
	ActivityInstance *string     `json:"activityInstance"`
	Variables        []string    `json:"variables" doc:"The names of its own"`
	Children         []execution `json:"children"`
	Omitted          int         `json:"omitted,omitzero" doc:"Children past the tree's limit of 200"`
}

func executionOf(e *cases.Execution) execution {
	kind := "task"
	if e.IsNet {
		kind = "net"
	}
	names := each(e.Variables, func(v cases.Variable) string { return v.Name })
	return execution{e.Key.String(), kind, e.Name, e.Status, given(textOf(e.ActivityInstance)), names, each(e.Children, executionOf), e.Omitted}
}

type variables struct {
	Data values `json:"data"`
}

// inScope writes any values that were sent, and reads all that a scope sees.
func (s *server) inScope(c *call, scope engine.Key, sent sentData) (seen variables, err error) {
	err = s.Cases.Direct(c.ctx, c.by, scope.Case(), func(tx *engine.Tx) error {
		visible, err := visibleFrom(tx, scope)
		if err == nil && !sent.absent() {
			err = sent.writeTo(tx, scope, visible)
		}
		if err != nil {
			return err
		}
		data, err := tx.Data(scope)
		if err == nil {
			seen.Data, err = valuesOf(tx.Process(), data, visible)
		}
		return err
	})
	return seen, err
}

func (d sentData) writeTo(tx *engine.Tx, scope engine.Key, visible []*model.Variable) error {
	document, err := d.document(tx.Process(), "data", visible)
	if err != nil {
		return err
	}
	tx.Record(engine.Entry{Kind: cases.CaseEdited})
	return tx.SetVariables(scope, elementsOf(document))
}

// runOf returns the run that a key names, itself or by its activity instance.
func runOf(tx *engine.Tx, key engine.Key) (*kernel.Run, error) {
	if instance, err := tx.ActivityInstance(key); err == nil {
		key = key.Case().Key(instance.Run)
	}
	return tx.Run(key)
}

// visibleFrom lists the variables that a run, an activity instance or a net instance sees, the innermost first.
func visibleFrom(tx *engine.Tx, scope engine.Key) ([]*model.Variable, error) {
	var own []*model.Variable
	var outer kernel.ID
	if run, err := runOf(tx, scope); err == nil {
		own, outer = tx.Process().Task(run.Task).Locals, run.Net
	} else if instance, err := tx.Net(scope); err != nil {
		return nil, err
	} else if net := tx.Process().Net(instance.Net); net.Rules.SeesOuterScope {
		own, outer = net.Variables, instance.Parent
	} else {
		return net.Variables, nil
	}
	beyond, err := visibleFrom(tx, scope.Case().Key(outer))
	return slices.Concat(own, beyond), err
}
