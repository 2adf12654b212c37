package yawl

import (
	"errors"
	"fmt"
	"strings"

	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/xquery"
)

var errGateway = fmt.Errorf("external data gateways are Java classes, which are %w", xquery.ErrUnsupported)

func (r *specificationReader) compileQuery(element *dom.Node) *model.Expression {
	return r.compile(element.Attr("query"), element.Line)
}

// compile compiles each text once, however many tasks repeat it.
func (r *specificationReader) compile(source string, line int) *model.Expression {
	expression, ok := r.compiled[source]
	if !ok {
		expression = model.Expression{Source: source, Err: errGateway}
		if !strings.HasPrefix(source, "#external:") {
			expression.Query, expression.Err = xquery.Compile(source)
		}
		r.compiled[source] = expression
	}
	expression.Line = line
	return &expression
}

// tolerate reports an expression that YAWL compiles only when a case reaches it.
func tolerate(expression *model.Expression, role string, at place) {
	switch {
	case errors.Is(expression.Err, xquery.ErrExternalAccess):
		at.refuse(expression.Line, "%s is not allowed: %v", role, expression.Err)
	case expression.Err != nil:
		at.warn(expression.Line, "%s does not compile, and will fail when a case reaches it: %v", role, expression.Err)
	}
}

// require reports an expression that YAWL compiles at upload. A mistake in it
// refuses the file; what is merely beyond Ketch's XQuery does not.
func require(expression *model.Expression, role string, at place) {
	err := expression.Err
	if err == nil || errors.Is(err, xquery.ErrUnsupported) || errors.Is(err, xquery.ErrUnknownFunction) || errors.Is(err, xquery.ErrExternalAccess) {
		tolerate(expression, role, at)
		return
	}
	at.refuse(expression.Line, "%s does not compile: %v", role, err)
}
