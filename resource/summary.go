package resource

import (
	"slices"
	"strings"

	"ketch/engine/kernel"
	"ketch/forms"
	"ketch/internal/dom"
	"ketch/internal/fault"
	"ketch/resource/cache"
	"ketch/resource/org"
)

const (
	defaultColumns = 3
	longestValue   = 80
)

// RequesterLabel is that of the field of a summary that names who launched the case.
const RequesterLabel = "Requested by"

// summarise works out what a new item's row shows and is found by.
func (t *turn) summarise(j *job) (err error) {
	j.Identifier = t.spec.Key.Identifier
	if j.Status != cache.Unoffered {
		return nil
	}
	var data *dom.Node
	priority := t.priorityVariable()
	if len(t.settings.Columns) > 0 || priority != "" {
		if data, err = t.data(t.caseID.Key(kernel.Root)); err != nil {
			return err
		}
	}
	j.Priority, _ = ParsePriority(data.Child(priority).Text()) // any other value leaves it normal
	if len(t.settings.Columns) > 0 {
		j.Summary = columnsOf(data, t.settings.Columns)
	} else if j.Summary, err = t.defaultSummary(j); err != nil {
		return err
	}
	words := []string{t.caseID.String(), t.spec.Name, j.task.Name}
	for _, field := range j.Summary {
		words = append(words, field.Value)
	}
	j.Search = strings.ToLower(strings.Join(words, "\n"))
	return nil
}

func (t *turn) priorityVariable() string {
	for _, variable := range t.spec.Root.Variables {
		if strings.EqualFold(variable.Name, "priority") {
			return variable.Name
		}
	}
	return ""
}

func columnsOf(data *dom.Node, paths []string) (fields []cache.Field) {
	for _, path := range paths {
		value := data
		for step := range strings.SplitSeq(path, "/") {
			value = value.Child(step)
		}
		if value.TrimmedText() != "" && value.FirstElement() == nil {
			fields = append(fields, fieldOf(value))
		}
	}
	return fields
}

// defaultSummary also says who asks, in a process that is open to requests. Whoever takes the item sees that on its case.
func (t *turn) defaultSummary(j *job) ([]cache.Field, error) {
	fields, err := t.firstValues(j)
	if open := t.settings.Launchers; err != nil || !open.Everyone && len(open.Roles)+len(open.Participants) == 0 {
		return fields, err
	}
	requesters, err := t.org.Participants(t.ctx, []org.ID{org.ID(t.c.Case().LaunchedBy)})
	for _, requester := range requesters {
		fields = slices.Insert(fields, min(len(fields), 1), cache.Field{Label: RequesterLabel, Value: requester.Name()})
	}
	return fields, err
}

// firstValues come from what the item's own form would show, so a row reveals nothing that taking the item would not.
func (t *turn) firstValues(j *job) (fields []cache.Field, err error) {
	if len(j.task.Work.Inputs) == 0 {
		return nil, nil
	}
	form, err := t.caches.Form(t.ctx, j.Key())
	var input *dom.Node
	if err == nil {
		input, err = t.c.PreviewInput(j.ID)
	}
	if fault.IsRefusal(err) { // whoever starts it will be told
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var collect func(*dom.Node)
	collect = func(parent *dom.Node) {
		for element := range parent.Elements() {
			switch {
			case len(fields) == defaultColumns:
				return
			case element.FirstElement() != nil:
				collect(element)
			case saysSomething(element.TrimmedText()):
				fields = append(fields, fieldOf(element))
			}
		}
	}
	collect(form.Redact(input, input, t.c.Now()))
	return fields, nil
}

// saysSomething passes over the values that variables merely start with.
func saysSomething(value string) bool {
	return strings.Trim(value, "0.") != "" && value != "false" && value != "true"
}

func fieldOf(element *dom.Node) cache.Field {
	text := element.TrimmedText()
	value := []rune(strings.Join(strings.Fields(text[:min(len(text), 8*longestValue)]), " "))
	if len(value) > longestValue {
		value = append(value[:longestValue-1], '…')
	}
	return cache.Field{Label: forms.Readable(element.Name.Local), Value: string(value)}
}
