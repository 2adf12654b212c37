//go:build conformance

package xquery

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"ketch/internal/sharedtest"
)

// Some files call functions that XQuery does not have, such as cost(). Nothing
// else may fail.
func TestConformanceRealExpressionsCompile(t *testing.T) {
	compiled := 0
	for line := range bytes.Lines(sharedtest.Read(t, "yawl", "expressions.jsonl")) {
		var entry struct{ Expression, Example string }
		if err := json.Unmarshal(line, &entry); err != nil {
			t.Fatal(err)
		}
		switch _, err := Compile(entry.Expression); {
		case err == nil:
			compiled++
		case errors.Is(err, ErrUnknownFunction):
			t.Logf("%s: %v", entry.Example, err)
		default:
			t.Errorf("%s: %s: %v", entry.Example, entry.Expression, err)
		}
	}
	if t.Logf("%d expressions compile", compiled); compiled == 0 {
		t.Error("no expression compiles")
	}
}
