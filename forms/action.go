package forms

import (
	"slices"
	"strconv"
	"strings"
)

// ActionName is the name of the submit buttons that rearrange a form rather than finish it.
const ActionName = "~do"

// Verb is what such a button does.
type Verb string

// The verbs.
const (
	Add    Verb = "add"    // a row to a List
	Remove Verb = "remove" // a row, or a Document's file
	Up     Verb = "up"
	Down   Verb = "down"
	Open   Verb = "open"   // a closed branch
	Upload Verb = "upload" // only sends the form, with its files
)

type action struct {
	verb   Verb
	target string // the name of a List, a Choice or a Document
	number int    // a row's key or a branch's position
}

func parseAction(value string) action {
	parts := append(strings.Fields(value), "", "", "")
	number, _ := strconv.Atoi(parts[2])
	return action{Verb(parts[0]), parts[1], number}
}

// Action returns the value of the button that does this to the entry.
func (e *Entry) Action(verb Verb) string {
	if verb == Open {
		return "open " + e.parent.Name + " " + e.BranchValue()
	}
	return string(verb) + " " + e.Name
}

// RowAction returns the value of the button that moves or removes this row.
func (e *Entry) RowAction(verb Verb) string { return e.parent.Action(verb) + " " + strconv.Itoa(e.key) }

// CanAdd reports whether a List has room for another row.
func (e *Entry) CanAdd() bool { return len(e.Children) < min(e.max, MaxRows) }

// CanRemove reports whether a List can spare a row.
func (e *Entry) CanRemove() bool { return len(e.Children) > e.min }

// Acted reports whether the form was posted by one of its own buttons. The
// caller then saves the draft and shows the sheet again.
func (s *Sheet) Acted() bool { return s.action.verb != "" }

// Focus returns the entry that should have the keyboard after such a button, or nil.
func (s *Sheet) Focus() *Entry { return s.focus }

func (e *Entry) act(a action) {
	e.sheet.focus = e
	switch {
	case e.Kind == List:
		e.rearrange(a)
	case e.Kind == Document && a.verb == Remove:
		e.attach(removed)
	case e.Kind == Choice && a.verb == Open && a.number > 0 && a.number <= len(e.Children):
		if e.choose(strconv.Itoa(a.number)); e.Children[a.number-1].Closed {
			e.open(a.number - 1)
		}
		e.Children[a.number-1].focusWithin()
	}
}

func (e *Entry) rearrange(a action) {
	rows := e.Children
	i := slices.IndexFunc(rows, func(row *Entry) bool { return row.key == a.number })
	switch {
	case a.verb == Add && e.CanAdd():
		e.addRow().focusWithin()
	case a.verb == Remove && i >= 0 && e.CanRemove():
		e.Children = slices.Delete(rows, i, i+1)
	case a.verb == Up && i > 0:
		rows[i].focusWithin()
		rows[i-1], rows[i] = rows[i], rows[i-1]
	case a.verb == Down && i >= 0 && i+1 < len(rows):
		rows[i].focusWithin()
		rows[i+1], rows[i] = rows[i], rows[i+1]
	}
	e.renumber()
}

func (e *Entry) focusWithin() {
	var first *Entry
	e.walk(func(inner *Entry) {
		if first == nil && inner.Editable() && inner.Kind != Group && (inner.Kind != List || len(inner.Children) == 0) {
			first = inner
		}
	})
	if first != nil {
		e.sheet.focus = first
	}
}
