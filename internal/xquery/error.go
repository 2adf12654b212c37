package xquery

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"ketch/internal/fault"
)

// The reasons, other than a mistake in it, why a query does not compile.
var (
	ErrUnknownFunction = errors.New("unknown function")
	ErrExternalAccess  = errors.New("reads a file, a URL or the environment")
	ErrUnsupported     = errors.New("not supported")
)

// Error is why a query failed. It matches fault.ErrLimit if the query passed a
// bound, and fault.ErrInvalid otherwise.
type Error struct {
	Code         string // the W3C's, such as XPTY0004
	Line, Column int    // in the query, from 1; 0 if the error has no place
	Message      string
	reason       error
}

const limitCode = "XPDY0130"

func (e *Error) Error() string {
	switch e.Line {
	case 0:
		return fmt.Sprintf("%s (%s)", e.Message, e.Code)
	case 1:
		return fmt.Sprintf("%s (%s, at character %d of the expression)", e.Message, e.Code, e.Column)
	}
	return fmt.Sprintf("%s (%s, at line %d, character %d of the expression)", e.Message, e.Code, e.Line, e.Column)
}

// Is matches the kind of refusal and any reason.
func (e *Error) Is(target error) bool {
	if e.Code == limitCode {
		return target == fault.ErrLimit
	}
	return target == fault.ErrInvalid || target == e.reason
}

func newError(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) because(reason error) *Error {
	e.reason = reason
	return e
}

func (e *Error) isBecause(reason error) bool { return e != nil && errors.Is(e.reason, reason) }

func unsupported(what string) *Error {
	return newError("XPST0003", "%s is not supported", what).because(ErrUnsupported)
}

// catch is deferred to return a raised error, placed at an offset in source.
func catch(err *error, source string, offset *int) {
	raised := asError(recover())
	if raised == nil {
		return
	}
	if offset != nil {
		before := lineEnds.Replace(source)[:*offset]
		raised.Line = 1 + strings.Count(before, "\n")
		raised.Column = 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	}
	*err = raised
}

// attempt returns the error that do raises, if any.
func attempt(do func()) (raised *Error) {
	defer func() { raised = asError(recover()) }()
	do()
	return nil
}

func asError(recovered any) *Error {
	raised, ok := recovered.(*Error)
	if !ok && recovered != nil {
		panic(recovered)
	}
	return raised
}

// describe names a value in a message.
func (s Sequence) describe() string {
	switch len(s) {
	case 0:
		return "an empty sequence"
	case 1:
		return describe(s[0])
	}
	return fmt.Sprintf("a sequence of %d items", len(s))
}

func describe(item Item) string {
	switch n, isNode := item.(node); {
	case item.kind() == xsUntyped:
		return fmt.Sprintf("the text %.60q", item)
	case !isNode:
		return fmt.Sprintf("the %s %.60q", item.kind(), item)
	case n.Name.Local != "":
		return fmt.Sprintf("the %s %s", kindNames[n.Kind], n.QName())
	default:
		return "a " + kindNames[n.Kind] + "()"
	}
}
