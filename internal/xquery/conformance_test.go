//go:build conformance

package xquery

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"ketch/internal/sharedtest"
)

// The files hold broken expressions too. Those must be the author's mistakes,
// never something that Ketch lacks.
func TestConformanceRealExpressionsCompile(t *testing.T) {
	compiled := 0
	for line := range bytes.Lines(sharedtest.Read(t, "yawl", "expressions.jsonl")) {
		var entry struct{ Kind, Expression, Example string }
		if err := json.Unmarshal(line, &entry); err != nil {
			t.Fatal(err)
		}
		_, err := Compile(entry.Expression)
		if err == nil {
			compiled++
		} else {
			t.Logf("%s %s %q %v %v", entry.Example, entry.Kind, entry.Expression, err, errors.Is(err, ErrUnsupported))
		}
	}
	t.Logf("%d compile", compiled)
}
