package kernel

import (
	"errors"
	"fmt"
	"strings"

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
	if err := s.stopped(); err != nil {
		return nil, err
	}
	if err = at.expression.Err; err == nil {
		result, err = at.expression.Query.Eval(context, xquery.Env{Now: s.env.Now})
	}
	return result, at.fail(QueryFailed, err)
}

// test gives the truth of a predicate in either language.
func (s *Step) test(at site, sc *scope) (bool, error) {
	if at.expression.Query == nil {
		return runScript(s, at, sc, model.Script.Test)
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

// elements gives clean copies of the elements in a query's result.
func (s *Step) elements(at site, context *dom.Node) ([]*dom.Node, error) {
	result, err := s.evaluate(at, context)
	if err != nil {
		return nil, err
	}
	return copyElements(at, result)
}

// element gives a clean copy of the one element that a query must give.
func (s *Step) element(at site, context *dom.Node) (*dom.Node, error) {
	result, err := s.evaluate(at, context)
	if err != nil {
		return nil, err
	}
	elements, err := copyElements(at, result)
	switch {
	case err != nil:
		return nil, err
	case len(result) == 0:
		return nil, at.fail(QueryFailed, errors.New("it gives nothing, where an element is needed"))
	case len(elements) > 1:
		return nil, at.fail(QueryFailed, fmt.Errorf("it gives %d elements, where one is needed", len(elements)))
	case len(elements) == 0 || (len(result) > 1 && strings.TrimSpace(result.Text()) != elements[0].TrimmedText()):
		return nil, at.fail(QueryFailed, fmt.Errorf("it gives the text %q, where one element is needed", abridged(result.Text())))
	}
	return elements[0], nil
}

func copyElements(at site, result xquery.Sequence) (elements []*dom.Node, err error) {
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
