package model

import (
	"fmt"
	"slices"
	"strings"

	"ketch/internal/fault"
)

// Severity says whether a message refuses its file.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Message is one finding about a file, with as much of its place as is known.
type Message struct {
	Severity Severity `json:"severity"`
	File     string   `json:"file,omitempty"` // only within an archive
	Line     int      `json:"line,omitempty"`
	Net      string   `json:"net,omitempty"`
	Task     string   `json:"task,omitempty"`
	Text     string   `json:"text"`
}

// Place returns where the finding is, such as "line 12, net Order, task Pay".
func (m Message) Place() string {
	var parts []string
	if m.File != "" {
		parts = append(parts, m.File)
	}
	if m.Line > 0 {
		parts = append(parts, fmt.Sprint("line ", m.Line))
	}
	if m.Net != "" {
		parts = append(parts, "net "+m.Net)
	}
	if m.Task != "" {
		parts = append(parts, "task "+m.Task)
	}
	return strings.Join(parts, ", ")
}

func (m Message) String() string {
	if place := m.Place(); place != "" {
		return fmt.Sprintf("%s: %s: %s", m.Severity, place, m.Text)
	}
	return fmt.Sprintf("%s: %s", m.Severity, m.Text)
}

// Report is what a reader made of a file. It has processes only if it has no errors.
type Report struct {
	Processes []*Process
	Messages  []Message
}

// Err returns a *RefusedError if any message is an error.
func (r Report) Err() error {
	if slices.ContainsFunc(r.Messages, func(m Message) bool { return m.Severity == Error }) {
		return &RefusedError{r.Messages}
	}
	return nil
}

// RefusedError says why a file does not load.
type RefusedError struct{ Messages []Message }

func (e *RefusedError) Error() string {
	var lines []string
	for _, message := range e.Messages {
		if message.Severity == Error {
			lines = append(lines, message.String())
		}
	}
	return strings.Join(lines, "\n")
}

// Is makes the error a fault.ErrInvalid.
func (e *RefusedError) Is(target error) bool { return target == fault.ErrInvalid }
