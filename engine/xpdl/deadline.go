package xpdl

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/xstime"
)

// addTimers reads the activity's deadlines. It needs the exception flows.
func (a *activity) addTimers() {
	var timers []*model.Timer
	for deadline := range a.element.All("Deadline") {
		timer := &model.Timer{Name: deadline.Child("ExceptionName").TrimmedText(), Line: deadline.Line, Effect: model.Branches}
		if strings.EqualFold(deadline.Attr("Execution"), "SYNCHR") {
			timer.Effect = model.Interrupts
		}
		limit := cmp.Or(deadline.Child("DeadlineCondition"), deadline.Child("DeadlineDuration"), &dom.Node{Line: deadline.Line})
		a.setDue(timer, limit.TrimmedText(), limit)
		timers = append(timers, timer)
	}
	timers = slices.Concat(timers, a.declaredTimers(a.element), a.declaredTimers(a.set))
	task := a.main()
	for _, timer := range timers {
		a.checkHandled(timer)
	}
	if task.Kind == model.Atomic || task.Kind == model.Composite {
		task.Timers = timers
	} else if len(timers) > 0 {
		a.warn(a.element, "this activity ends as soon as it starts, so its deadlines never fire")
	}
}

// setDue reads a plain duration, or else a script.
func (p place) setDue(timer *model.Timer, source string, at *dom.Node) {
	if duration, ok := parseDuration(source); ok {
		timer.After = &duration
		return
	}
	due, unknown := p.tryExpression(source, at)
	timer.Due = due
	switch {
	case source == "":
		p.refuse(at, "the deadline does not say when it is due")
	case hashVariable.MatchString(source):
		p.warn(at, "the deadline will be an incident and never fire: %v", due.Err)
	case isNumber(source):
		p.warn(at, "the deadline will be an incident and never fire: %s is no date, and as a duration it needs a unit, as in \"3 days\"", source)
	default:
		times := timeVariables(model.Times{})
		p.reportExpression("the deadline", due, slices.DeleteFunc(unknown, func(name string) bool { return times[name] != nil }), at)
	}
}

func (a *activity) checkHandled(timer *model.Timer) {
	handled := slices.ContainsFunc(a.main().Exceptions, func(flow *model.ExceptionFlow) bool {
		return flow.Default || flow.Name == "" || flow.Name == timer.Name || flow.Predicate != nil
	})
	at := &dom.Node{Line: timer.Line}
	switch {
	case handled || timer.Effect == model.Notifies:
	case timer.Effect == model.Interrupts:
		a.refuse(at, "no exception transition handles the synchronous deadline %q", timer.Name)
	default:
		a.warn(at, "no exception transition handles the asynchronous deadline %q, so it starts nothing", timer.Name)
	}
}

var (
	durationPart  = regexp.MustCompile(`^(\d{1,9})\s*([a-z]+?)s?\b(?:\s*,)?\s*(?:and\b)?\s*`)
	durationUnits = map[string]xstime.Duration{
		"millisecond": {Nanos: 1e6}, "second": {Seconds: 1}, "sec": {Seconds: 1}, "minute": {Seconds: 60}, "min": {Seconds: 60},
		"hour": {Seconds: 3600}, "day": {Seconds: 86400}, "week": {Seconds: 7 * 86400}, "month": {Months: 1}, "year": {Months: 12},
	}
)

// parseDuration reads "3 days", "1 hour and 30 minutes" or ISO 8601's PT90M.
func parseDuration(text string) (xstime.Duration, bool) {
	text = strings.TrimSpace(text)
	if duration, err := xstime.ParseDuration(text); err == nil {
		return duration, !duration.Negative()
	}
	var months, seconds, nanos int64
	rest := strings.ToLower(text)
	for range durationUnits {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil || durationUnits[part[2]] == (xstime.Duration{}) {
			break
		}
		count, _ := strconv.ParseInt(part[1], 10, 64)
		unit := durationUnits[part[2]]
		months, seconds, nanos = months+count*unit.Months, seconds+count*unit.Seconds, nanos+count*unit.Nanos
		rest = rest[len(part[0]):]
	}
	duration := xstime.Span(seconds, nanos)
	duration.Months = months
	return duration, text != "" && rest == "" && months <= xstime.MaxMonths
}
