package kernel

import (
	"fmt"

	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/xquery"
)

// compileQuery is for the few queries that are known only at run time.
func compileQuery(source string) *model.Expression {
	query, err := xquery.Compile(source)
	return &model.Expression{Source: source, Query: query, Err: err}
}

func (s *Step) evaluate(at site, context *dom.Node) (result xquery.Sequence, err error) {
	if err = at.expression.Err; err == nil {
		result, err = at.expression.Query.Eval(context, xquery.Env{Now: s.env.Now})
	}
	return result, at.fail(QueryFailed, err)
}

// test gives the truth of a predicate in either language.
func (s *Step) test(at site, sc *scope) (bool, error) {
	if at.expression.Query == nil {
		return runScript(at, sc, model.Script.Test)
	}
	data, err := sc.asDocument()
	if err != nil {
		return false, err
	}
	result, err := s.evaluate(at, data)
	if err != nil {
		return false, err
	}
	holds, err := result.Bool()
	return holds, at.fail(QueryFailed, err)
}

func (s *Step) text(at site, context *dom.Node) (string, error) {
	result, err := s.evaluate(at, context)
	return result.Text(), err
}

// elements gives copies of the elements in a query's result.
func (s *Step) elements(at site, context *dom.Node) (elements []*dom.Node, err error) {
	result, err := s.evaluate(at, context)
	if err != nil {
		return nil, err
	}
	for _, node := range result.Nodes() {
		if node.Kind == dom.Document {
			node = node.FirstElement()
		}
		if node == nil || node.Kind != dom.Element {
			continue
		}
		element := node.Clone()
		if err := clean(element, true); err != nil {
			return nil, at.fail(InvalidData, err)
		}
		elements = append(elements, element)
	}
	return elements, nil
}

func (s *Step) element(at site, context *dom.Node) (*dom.Node, error) {
	elements, err := s.elements(at, context)
	if err != nil {
		return nil, err
	}
	if len(elements) != 1 {
		return nil, at.fail(QueryFailed, fmt.Errorf("it gives %d elements, not one", len(elements)))
	}
	return elements[0], nil
}
