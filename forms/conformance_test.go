//go:build conformance

package forms_test

import (
	"slices"
	"strings"
	"testing"

	"ketch/engine/model"
	"ketch/engine/spec"
	"ketch/forms"
	"ketch/internal/dom"
	"ketch/internal/sharedtest"
	"ketch/internal/xsd"
	"ketch/resource/taskform"
)

func TestConformanceEveryFormCanBeCompleted(t *testing.T) {
	files := append(sharedtest.Find(t, "yawl", ".yawl", ".xml"), sharedtest.Find(t, "xpdl", ".xpdl", ".xml")...)
	var launches, tasks, values int
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			for _, process := range spec.Read(sharedtest.Read(t, file)).Processes {
				launches++
				values += complete(t, "launch", must(taskform.CompileLaunch(process))(t), nil, process.Root.InputRecord)
				for _, task := range manualTasks(process) {
					tasks++
					values += complete(t, task.ID, must(taskform.Compile(process, task))(t), protectedInput(t, process, task), task.Work.OutputRecord)
				}
			}
		})
	}
	t.Logf("%d launches and %d tasks, with %d values", launches, tasks, values)
	if launches == 0 || tasks == 0 || values == 0 {
		t.Error("there was nothing to check")
	}
}

func manualTasks(process *model.Process) (tasks []*model.Task) {
	for _, net := range process.Nets {
		for _, task := range net.Tasks {
			if task.Work != nil && !task.Work.Automated {
				tasks = append(tasks, task)
			}
		}
	}
	return tasks
}

// protectedInput generates the inputs that a person could not supply, as a case would have.
func protectedInput(t *testing.T, process *model.Process, task *model.Task) *dom.Node {
	var params []forms.Parameter
	for _, input := range task.Work.Inputs {
		protects := func(v *model.Variable) bool {
			return v.Name == input.Name && v.Attributes["hide"]+v.Attributes["hideIf"]+v.Attributes["readOnly"]+v.Attributes["blackout"] != ""
		}
		if protects(input) || slices.ContainsFunc(task.Work.Outputs, protects) {
			params = append(params, forms.Parameter{Declaration: input.Declaration})
		}
	}
	v := open(t, must(forms.Compile(process.Types, task.Work.DataRoot, params, nil))(t), nil)
	return must(v.send(v.page().Fill(2, nil)).sheet.Output())(t)
}

// complete fills in a blank form with a row added to each list, and counts the values that it found in the output.
func complete(t *testing.T, name string, f *forms.Form, input *dom.Node, record *xsd.Record) int {
	v := open(t, f, input)
	for _, button := range v.page().Buttons(forms.ActionName) {
		if strings.HasPrefix(button, string(forms.Add)) {
			v.post(forms.ActionName, button)
		}
	}
	var cleared []string // defaults are typed over too
	for _, e := range inUse(v.sheet.Entries) {
		cleared = append(cleared, e.Name, "")
	}
	typed := v.post(cleared...).page().Fill(1, nil)
	output, err := v.send(typed).sheet.Output()
	if err == nil {
		err = record.Validate(output)
	}
	if err != nil {
		t.Errorf("%s: %v", name, err)
		return 0
	}
	again, read := open(t, f, must(dom.Parse(output.String()))(t)), map[string]string{}
	for _, e := range inUse(again.sheet.Entries) {
		read[e.Name] = e.Text()
	}
	entries := inUse(v.sheet.Entries)
	for _, e := range entries {
		if e != v.sheet.Decision() && read[e.Name] != typed.Get(e.Name) {
			t.Errorf("%s: %s was %q and came out as %q", name, e.Name, typed.Get(e.Name), read[e.Name])
		}
	}
	return len(entries)
}
