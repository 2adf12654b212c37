package kernel

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ketch/engine/model"
	"ketch/internal/dom"
)

var placeholder = regexp.MustCompile(`\$\{[^}]*\}`)

// moment picks the log predicate for a start or a completion.
type moment bool

const (
	started   moment = false
	completed moment = true
)

func (m moment) of(predicates model.LogPredicates) string {
	if m == completed {
		return predicates.Completion
	}
	return predicates.Start
}

// logSubject is what the placeholders of a log predicate can refer to.
type logSubject struct {
	net           ID
	ref           model.TaskRef
	decomposition string
	signature     *model.Signature
	item          *run
	data          *dom.Node // the item's document
	parameter     *model.Variable
	moment        moment
}

func (s *Step) logStart(r *run) error {
	work := r.task.Work
	if !hasPredicates(&work.Signature, work.Inputs, started) {
		return nil
	}
	input, err := dom.Parse(r.Input)
	if err == nil {
		s.log(logSubject{r.Net, r.Task, work.ID, &work.Signature, r, input, nil, started}, work.Inputs)
	}
	return err
}

func (s *Step) logCompletion(r *run, document *dom.Node) {
	work := r.task.Work
	s.log(logSubject{r.Net, r.Task, work.ID, &work.Signature, r, document, nil, completed}, work.Outputs)
}

func (s *Step) logNet(n *net, parameters []*model.Variable, m moment) {
	s.log(logSubject{net: n.ID, ref: model.TaskRef{Net: n.Net}, decomposition: n.Net, signature: &n.model.Signature, moment: m}, parameters)
}

func hasPredicates(signature *model.Signature, parameters []*model.Variable, m moment) bool {
	return m.of(signature.Log) != "" || slices.ContainsFunc(parameters, func(p *model.Variable) bool { return m.of(p.Log) != "" })
}

func (s *Step) log(subject logSubject, parameters []*model.Variable) {
	s.expand(subject, "", subject.moment.of(subject.signature.Log))
	for _, parameter := range parameters {
		subject.parameter = parameter
		s.expand(subject, parameter.Name, subject.moment.of(parameter.Log))
	}
}

// expand logs a predicate. Placeholders about people are left for those who know them.
func (s *Step) expand(subject logSubject, name, predicate string) {
	if predicate == "" {
		return
	}
	event := Event{Kind: Logged, Net: subject.net, Task: subject.ref, Name: name}
	if subject.item != nil {
		event.Run = subject.item.snapshot()
	}
	event.Text = placeholder.ReplaceAllStringFunc(predicate, func(whole string) string {
		key := whole[len("${") : len(whole)-len("}")]
		if strings.HasPrefix(key, "participant:") || strings.HasPrefix(key, "resource:") {
			return whole
		}
		return cmp.Or(s.generalValue(subject, key), s.itemValue(subject, key), parameterValue(subject, key), "n/a")
	})
	s.emit(event)
}

func (s *Step) generalValue(subject logSubject, key string) string {
	if attribute, ok := strings.CutPrefix(key, "decomp:attribute:"); ok {
		return subject.signature.Attributes[attribute]
	}
	switch strings.ToLower(key) {
	case "now":
		return s.logTime(s.env.Now)
	case "date":
		return s.env.Now.Format(time.DateOnly)
	case "time":
		return s.env.Now.Format("15:04:05.000")
	case "spec:name":
		return s.process.Key.URI
	case "decomp:spec:name":
		return s.process.Name
	case "spec:version":
		return s.process.Key.Version
	case "spec:key":
		return s.process.Key.Identifier
	case "decomp:name", "task:decomposition:name", "parameter:decomposition":
		return subject.decomposition
	case "decomp:inputs":
		return names(subject.signature.Inputs)
	case "decomp:outputs":
		return names(subject.signature.Outputs)
	}
	return ""
}

func (s *Step) itemValue(subject logSubject, key string) string {
	r := subject.item
	if r == nil {
		return ""
	}
	if attribute, ok := strings.CutPrefix(key, "item:attribute:"); ok {
		return subject.signature.Attributes[attribute]
	}
	if query, ok := strings.CutPrefix(key, "expression:"); ok {
		text, err := s.text(inTask(r.task, "the log predicate", "", compileQuery(query)), subject.data.Parent)
		if err != nil {
			return "(" + err.Error() + ")" // a log entry is not worth refusing the work for
		}
		return text
	}
	status, timer := "Executing", "Nil"
	if subject.moment == completed {
		status = "Complete"
	}
	if len(r.task.Timers) > 0 {
		timer = "Dormant"
		if r.Timed {
			timer = "Active"
		}
	}
	return map[string]string{
		"item:id":                  s.env.Case + r.Number + ":" + r.task.ID,
		"item:status":              status,
		"item:codelet":             r.task.Work.Codelet,
		"item:customform":          r.task.CustomForm,
		"item:handlingservice:uri": r.task.Work.Service,
		"item:enabledtime":         s.logTime(r.EnabledAt),
		"item:firedtime":           s.logTime(r.StartedAt),
		"item:startedtime":         s.logTime(r.StartedAt),
		"item:timer:status":        timer,
		"item:timer:expiry":        s.logTime(r.Due),
		"task:id":                  r.task.ID,
		"task:name":                r.task.Name,
		"task:doco":                r.task.Documentation,
	}[key]
}

func parameterValue(subject logSubject, key string) string {
	parameter := subject.parameter
	if parameter == nil {
		return ""
	}
	if attribute, ok := strings.CutPrefix(key, "parameter:attribute:"); ok {
		return parameter.Attributes[attribute]
	}
	usage := "inputParam"
	if subject.moment == completed {
		usage = "outputParam"
	}
	return map[string]string{
		"parameter:name":         parameter.Name,
		"parameter:datatype":     parameter.Type,
		"parameter:doco":         parameter.Documentation,
		"parameter:usage":        usage,
		"parameter:ordering":     strconv.Itoa(parameter.Index),
		"parameter:initialvalue": parameter.Initial.Content(),
		"parameter:defaultvalue": parameter.Default.Content(),
	}[key]
}

func (s *Step) logTime(t time.Time) string {
	if t.IsZero() {
		return "Nil"
	}
	return t.In(s.env.Now.Location()).Format("2006-01-02 15:04:05.000")
}

func names(variables []*model.Variable) string {
	list := make([]string, len(variables))
	for i, variable := range variables {
		list[i] = variable.Name
	}
	return strings.Join(list, ", ")
}
