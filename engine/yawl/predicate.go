package yawl

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ketch/engine/model"
)

var (
	timerPredicate = regexp.MustCompile(`^timer\((.*)\)\s*(!?=)\s*['"](.*)['"]$`)
	timerStates    = []model.TimerState{model.Dormant, model.Active, model.Closed, model.Expired}
)

func (r *netReader) readPredicate(flow *model.Flow, arrow arrow, at place) {
	text, line := arrow.predicate.TrimmedText(), arrow.predicate.Line
	role := fmt.Sprintf("the predicate of the flow to %q", arrow.to)
	if !strings.HasPrefix(text, "timer(") {
		flow.Predicate = r.compile(text, line)
		tolerate(flow.Predicate, role, at)
		return
	}
	var err error
	if flow.Timer, err = r.readTimerTest(text); err != nil {
		flow.Predicate = &model.Expression{Source: text, Line: line, Err: err}
		tolerate(flow.Predicate, role, at)
	} else if !slices.Contains(timerStates, flow.Timer.State) {
		at.warn(line, "%s tests for the state %q, but a timer is only ever dormant, active, closed or expired", role, brief(string(flow.Timer.State)))
	}
}

func (r *netReader) readTimerTest(text string) (*model.TimerTest, error) {
	match := timerPredicate.FindStringSubmatch(text)
	if match == nil {
		return nil, errors.New("a test of a timer is written timer(Task name) = 'expired'")
	}
	name := strings.TrimSpace(match[1])
	task := r.timed[name]
	if task == nil {
		return nil, fmt.Errorf("this net has no task named %q with a timer", brief(name))
	}
	return &model.TimerTest{Task: task, State: model.TimerState(match[3]), Negated: match[2] == "!="}, nil
}
