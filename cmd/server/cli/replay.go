package cli

import (
	"fmt"
	"os"

	"ketch/engine/replay"
)

type replayCommand struct {
	Spec  string `arg:"" help:"The specification."`
	Walks string `arg:"" help:"A file with one walk on each line, such as a finished case downloaded from its page."`
}

func (c replayCommand) Run(env *environment) error {
	report, err := readSpecification(c.Spec)
	if err != nil {
		return err
	}
	if err := report.Err(); err != nil {
		return fmt.Errorf("%s does not load:\n%w", c.Spec, err)
	}
	if len(report.Processes) == 0 {
		return fmt.Errorf("%s has no process", c.Spec)
	}
	walks, err := os.Open(c.Walks)
	if err != nil {
		return err
	}
	defer walks.Close()
	passed, failed, err := replay.Run(report.Processes[0], walks, env.out)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Walks, err)
	}
	fmt.Fprintf(env.out, "%d passed, %d failed\n", passed, failed)
	if failed > 0 {
		return errReported
	}
	return nil
}
