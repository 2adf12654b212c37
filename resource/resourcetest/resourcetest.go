// Package resourcetest writes small YAWL specifications for tests of who gets work.
package resourcetest

import (
	"strings"
	"text/template"

	"ketch/internal/dom"
)

// Process is one net. Its input "note" is a string that every task reads and rewrites.
type Process struct {
	Name    string
	Version string // 1.0 if empty
	Tasks   []Task
	// Choices are explicit conditions, each with the tasks that it leads to.
	Choices map[string][]string
}

// Task is an atomic task. The first one follows the start.
type Task struct {
	ID         string
	Next       []string // all are taken; by default the following task, or "End" after the last
	Join       string   // xor if empty
	Resourcing string   // the content of the element; without it, everyone is offered the task
	Timer      string   // a duration from enablement, such as PT1H
	Dynamic    bool     // it starts with one instance, and more can be added
	Automated  bool
	Codelet    string
	Service    string
}

// Sequence returns a process whose tasks follow each other, unless they say otherwise.
func Sequence(name string, tasks ...Task) []byte { return Process{Name: name, Tasks: tasks}.File() }

// File returns the specification.
func (p Process) File() []byte {
	p.Tasks = append([]Task(nil), p.Tasks...)
	next := "End"
	for i := len(p.Tasks) - 1; i >= 0; i-- {
		if p.Tasks[i].Next == nil {
			p.Tasks[i].Next = []string{next}
		}
		next = p.Tasks[i].ID
	}
	var file strings.Builder
	if err := specification.Execute(&file, p); err != nil {
		panic(err)
	}
	return []byte(file.String())
}

// Note returns the input of a launch, or the output of a task.
func Note(root, text string) *dom.Node { return dom.NewElement(root, dom.NewLeaf("note", text)) }

var specification = template.Must(template.New("").Parse(`<?xml version="1.0" encoding="UTF-8"?>
{{- define "note"}}<index>0</index><name>note</name><type>string</type><namespace>http://www.w3.org/2001/XMLSchema</namespace>{{end}}
{{- define "parameters"}}<inputParam>{{template "note"}}</inputParam><outputParam>{{template "note"}}</outputParam>{{end}}
{{- define "flows"}}{{range .}}<flowsInto><nextElementRef id="{{.}}"/></flowsInto>{{end}}{{end}}
<specificationSet xmlns="http://www.yawlfoundation.org/yawlschema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" version="4.0">
<specification uri="{{.Name}}">
  <metaData><version>{{or .Version "1.0"}}</version><identifier>UID_{{.Name}}</identifier></metaData>
  <decomposition id="Net" isRootNet="true" xsi:type="NetFactsType">
    {{template "parameters"}}
    <processControlElements>
      <inputCondition id="Start"><flowsInto><nextElementRef id="{{(index .Tasks 0).ID}}"/></flowsInto></inputCondition>
      {{- range .Tasks}}
      <task id="{{.ID}}"{{if .Dynamic}} xsi:type="MultipleInstanceExternalTaskFactsType"{{end}}>
        <name>{{.ID}}</name>{{template "flows" .Next}}<join code="{{or .Join "xor"}}"/><split code="and"/>
        {{- if not .Dynamic}}
        <startingMappings><mapping><expression query="&lt;note&gt;{/Net/note/text()}&lt;/note&gt;"/><mapsTo>note</mapsTo></mapping></startingMappings>
        {{- end}}
        <completedMappings><mapping><expression query="&lt;note&gt;{/{{.ID}}/note/text()}&lt;/note&gt;"/><mapsTo>note</mapsTo></mapping></completedMappings>
        {{- with .Timer}}<timer><trigger>OnEnabled</trigger><duration>{{.}}</duration></timer>{{end}}
        {{- with .Resourcing}}<resourcing>{{.}}</resourcing>{{end}}
        <decomposesTo id="{{.ID}}"/>
        {{- if .Dynamic}}
        <minimum>1</minimum><maximum>9</maximum><threshold>9</threshold><creationMode code="dynamic"/>
        <miDataInput><expression query="/Net"/><splittingExpression query="/Net/note"/><formalInputParam>note</formalInputParam></miDataInput>
        {{- end}}
      </task>
      {{- end}}
      {{- range $id, $next := .Choices}}<condition id="{{$id}}">{{template "flows" $next}}</condition>{{end}}
      <outputCondition id="End"/>
    </processControlElements>
  </decomposition>
  {{- range .Tasks}}
  <decomposition id="{{.ID}}" xsi:type="WebServiceGatewayFactsType">
    {{template "parameters"}}
    {{- with .Service}}<yawlService id="{{.}}"/>{{end}}
    {{- with .Codelet}}<codelet>{{.}}</codelet>{{end}}
    <externalInteraction>{{if or .Automated .Codelet}}automated{{else}}manual{{end}}</externalInteraction>
  </decomposition>
  {{- end}}
</specification>
</specificationSet>
`))
