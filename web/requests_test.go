package web_test

import (
	"strings"
	"testing"

	"ketch/engine"
	"ketch/resource/resourcetest"
)

func TestALaunchFormThatIsSentTwiceLaunchesOnce(t *testing.T) {
	s := newCaseSite(t)
	s.open(resourcetest.Sequence("Expenses", resourcetest.Task{ID: "Check"}))
	erin := s.as("erin")
	form := erin.Get("/requests/new/1")
	form.Submit("Launch", typing("note", "Taxi")).Has("as case 1")
	form.Submit("Launch", typing("note", "Taxi")).Has("as case 1").Lacks("Case 2")
	form.Submit("Launch", typing("note", "Hotel")).Has("as case 2")
	erin.Get("/requests/new/1").Submit("Launch", typing("note", "Taxi")).Has("as case 3")
}

func TestAnXPDLNumberOrDateCanBeCleared(t *testing.T) {
	s := newCaseSite(t)
	field := func(id, kind, initial string) string {
		return `<DataField Id="` + id + `"><DataType><BasicType Type="` + kind + `"/></DataType><InitialValue>` + initial + `</InitialValue></DataField>`
	}
	activity := func(id string) string {
		return `<Activity Id="` + id + `"><Implementation><No/></Implementation><ExtendedAttributes>
			<ExtendedAttribute Name="VariableToProcess_UPDATE" Value="count"/><ExtendedAttribute Name="VariableToProcess_UPDATE" Value="day"/>
		</ExtendedAttributes></Activity>`
	}
	spec := s.open([]byte(`<Package xmlns="http://www.wfmc.org/2002/XPDL1.0" Id="p"><Script Type="text/javascript"/><WorkflowProcesses><WorkflowProcess Id="w">
		<DataFields>` + field("count", "INTEGER", "7") + field("day", "DATETIME", "2030-01-02T03:04:00Z") + `</DataFields>
		<Activities>` + activity("First") + activity("Cleared") + `</Activities>
		<Transitions><Transition Id="t" From="First" To="Cleared"><Condition Type="CONDITION">count == null &amp;&amp; day == null</Condition></Transition></Transitions>
		</WorkflowProcess></WorkflowProcesses></Package>`))
	id := s.launch(spec, nil)
	erin := s.as("erin")
	complete := func(id engine.CaseID, values ...string) {
		erin.Get("/items/"+s.take("erin", id).ID.String()).Submit("Complete", typing(values...)).OK()
	}
	complete(id, "count", "", "day", "")
	if task := s.firstItem(id).Task; task != "Cleared" {
		t.Fatalf("the case waits in %s", task)
	}
	complete(id, "count", "8")
	if _, body := s.callAPI("admin", "GET", "/cases/1", ""); !strings.Contains(body, `"count":8`) || !strings.Contains(body, `"day":null`) {
		t.Errorf("the case is %s", body)
	}
}
