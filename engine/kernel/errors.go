package kernel

import (
	"fmt"
	"strings"
	"time"

	"ketch/engine/model"
	"ketch/internal/fault"
)

// ClosedError refuses a command on a run that has already ended. It matches fault.ErrConflict.
type ClosedError struct{ Run *Run }

// Won says what ended the run: "deadline", "completion" or "cancellation".
func (e *ClosedError) Won() string {
	switch e.Run.Status {
	case Expired:
		return "deadline"
	case Completed, Skipped:
		return "completion"
	default:
		return "cancellation"
	}
}

func (e *ClosedError) Error() string {
	how := "was " + string(e.Run.Status)
	if e.Run.Status == Expired {
		how = strings.TrimSpace("was ended by its deadline " + e.Run.Deadline)
	}
	what := "the work item"
	if e.Run.Task.Task != "" {
		what = "task " + e.Run.Task.Task
	}
	return fmt.Sprintf("%s %s at %s", what, how, e.Run.ClosedAt.UTC().Format(time.RFC3339))
}

// Is makes the error a fault.ErrConflict.
func (e *ClosedError) Is(target error) bool { return target == fault.ErrConflict }

// BlockedError refuses a signal to an execution that has an active activity
// instance, and names that instance. It matches fault.ErrConflict.
type BlockedError struct{ Activity ID }

func (e *BlockedError) Error() string {
	return "the execution is blocked by an activity instance; signal that instead"
}

// Is makes the error a fault.ErrConflict.
func (e *BlockedError) Is(target error) bool { return target == fault.ErrConflict }

// DataErrorKind sorts the ways in which data can refuse a command.
type DataErrorKind string

// The kinds of DataError.
const (
	InvalidData   DataErrorKind = "invalid-data"   // a document or a result is not of its type
	QueryFailed   DataErrorKind = "query"          // an expression or a tool failed, or gave nothing
	InstanceCount DataErrorKind = "instance-count" // a split was outside its bounds
)

// DataError refuses a command because of data or an expression. It matches fault.ErrInvalid.
type DataError struct {
	Kind       DataErrorKind
	Task       model.TaskRef // without a task where the data is a net's
	What       string        // the part at fault, such as "the mapping to total"
	Expression string
	// Own tells that the fault is in the document that the caller gave, who can
	// correct it. Any other lies further on, in the process or its data.
	Own bool
	Err error
}

func (e *DataError) Error() string {
	place := "net " + e.Task.Net
	if e.Task.Task != "" {
		place = "task " + e.Task.Task + " in " + place
	}
	what := e.What
	if e.Expression != "" {
		what += " (" + abridged(e.Expression) + ")"
	}
	verdict := "failed"
	if e.Kind == InvalidData {
		verdict = "is not valid"
	}
	return fmt.Sprintf("%s: %s %s: %v", place, what, verdict, e.Err)
}

func (e *DataError) Unwrap() error { return e.Err }

// Is makes the error a fault.ErrInvalid.
func (e *DataError) Is(target error) bool { return target == fault.ErrInvalid }

func abridged(text string) string {
	const most = 200
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}

// site is the part of a process that is being evaluated, for the error if it fails.
type site struct {
	task       model.TaskRef
	part, name string
	expression *model.Expression
	own        bool
}

func inTask(task *model.Task, part, name string, expression *model.Expression) site {
	return site{task: task.Ref(), part: part, name: name, expression: expression}
}

func inNet(net *model.Net, part string) site {
	return site{task: model.TaskRef{Net: net.ID}, part: part}
}

func (at site) callers() site {
	at.own = true
	return at
}

func (at site) fail(kind DataErrorKind, err error) error {
	if err == nil {
		return nil
	}
	failure := &DataError{Kind: kind, Task: at.task, What: strings.TrimSpace(at.part + " " + at.name), Own: at.own, Err: err}
	if at.expression != nil {
		failure.Expression = at.expression.Source
	}
	return failure
}
