package replay

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ketch/engine/model"
	"ketch/internal/fault"
)

const longestWalk = 256 << 20

// Run replays each walk of a file, and prints the first difference of each that has one.
func Run(process *model.Process, walks io.Reader, out io.Writer) (passed, failed int, err error) {
	lines := bufio.NewScanner(transform.NewReader(walks, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, longestWalk)
	for line := 1; lines.Scan(); line++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		walk := Walk{Number: line}
		if err := json.Unmarshal(lines.Bytes(), &walk); err != nil {
			return passed, failed, fault.Invalid("line %d is not a walk: %w", line, err)
		}
		if len(walk.Steps) == 0 {
			return passed, failed, fault.Invalid("line %d is not a walk: it has no steps", line)
		}
		if difference := Check(process, walk); difference == "" {
			passed++
		} else {
			failed++
			fmt.Fprintf(out, "walk %d: %s\n", walk.Number, difference)
		}
	}
	if passed+failed == 0 && lines.Err() == nil {
		return 0, 0, fault.Invalid("the file has no walks")
	}
	return passed, failed, lines.Err()
}

// Check replays a walk, and returns its first difference; "" if there is none.
func Check(process *model.Process, walk Walk) string {
	p, data := newPlayer(process, walk.Clock), map[string]string{}
	for i, step := range walk.Steps {
		maps.Copy(data, step.Data)
		want := step.Outcome
		want.Data = data
		if difference := compare(p.play(step.Action), want); difference != "" {
			return fmt.Sprintf("step %d (%s): %s", i+1, step.describe(), difference)
		}
	}
	return ""
}

func (a Action) describe() string {
	if a.Item == "" {
		return string(a.Do)
	}
	return string(a.Do) + " " + a.Item
}
