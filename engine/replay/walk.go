// Package replay runs walks on the kernel. A walk is one case written down: its
// actions, and the state after each. It needs no database and no people.
package replay

import "time"

// Walk is one line of a walks file.
type Walk struct {
	Spec   string    `json:"spec"`
	Number int       `json:"walk"`
	Clock  time.Time `json:"clock,omitzero"` // the time throughout, unless a step has its own
	End    string    `json:"end"`
	Cut    string    `json:"cut,omitempty"` // why it stops before the case did
	Steps  []Step    `json:"steps"`
}

// Step is an action and what followed.
type Step struct {
	Action
	Outcome
}

// Verb says what an action does.
type Verb string

// The verbs.
const (
	Launch   Verb = "launch"
	Start    Verb = "start"
	Complete Verb = "complete"
	Add      Verb = "add"
	Expire   Verb = "expire"
	Skip     Verb = "skip"
)

// Action is one command. Its documents are XML.
type Action struct {
	Do     Verb      `json:"do"`
	Item   string    `json:"item,omitempty"` // as Name gives it
	Input  string    `json:"input,omitempty"`
	Output string    `json:"output,omitempty"`
	Value  string    `json:"value,omitempty"`
	Clock  time.Time `json:"clock,omitzero"`
}

// Outcome is the state once the case has come to rest, or the kind of refusal.
type Outcome struct {
	Case       string            `json:"case,omitempty"`
	Items      []Item            `json:"items,omitempty"` // by name
	Deadlocked []string          `json:"deadlocked,omitempty"`
	Data       map[string]string `json:"data,omitempty"` // the root variables that changed
	Error      string            `json:"error,omitempty"`
	Note       string            `json:"note,omitempty"` // the refusal in words; not compared
}

// Item is a live work item.
type Item struct {
	Name   string `json:"item"`
	Net    string `json:"net"`
	Status string `json:"status"`
	Timer  bool   `json:"timer,omitempty"`
	Input  string `json:"input,omitempty"` // only in the step that started it
}
