package codelet_test

import (
	"io/fs"
	"maps"
	"strconv"
	"strings"
	"testing"
	"time"

	"ketch/engine/model"
	"ketch/examples"
	"ketch/internal/clock"
	"ketch/internal/dom"
	"ketch/internal/fault"
	"ketch/internal/store/storetest"
	"ketch/resource/codelet"
	"ketch/resource/org"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestBuiltins(t *testing.T) {
	t.Setenv("KETCH_ADMIN_PASSWORD", "secret")
	directory := org.New(storetest.Open(t, storetest.SQLite.New(t)), clock.System{})
	must(directory.Import(t.Context(), org.System, must(fs.ReadFile(examples.Files, "company.ybkp"))))
	morgan := must(directory.ParticipantByUserID(t.Context(), "morgan"))
	post := must(directory.Names(t.Context(), morgan.Positions))[morgan.Positions[0]]
	registry := codelet.Builtin([]string{"echo", "env", "false"})
	untried := maps.Clone(registry)

	for _, c := range []struct{ name, input, want, refusal string }{
		{"ExampleCodelet", "<a> 9223372036854775807 </a><b>1</b>", "<c>9223372036854775808</c>", ""},
		{"ExampleCodelet", "<a>1</a><b>x</b>", "", `b must be a whole number, not "x"`},
		{"RandomWait", "<interval>H</interval><max>0</max>", "<waitTime>0</waitTime>", ""},
		{"XQueryEvaluator", "<query>concat(/T/x, '&lt;')</query><x>a</x>", "<result>a&lt;</result>", ""},
		{"XQueryEvaluator", "<query>doc('/etc/passwd')</query>", "", "does not compile"},
		{"ItemMetaData", "", "<specificationName>P</specificationName><specificationVersion>0.10</specificationVersion><caseID>7</caseID>", ""},
		{"ShellExecution", "<command>echo $HOME; a|b</command>", "<result>$HOME; a|b\n</result>", ""},
		{"ShellExecution", "<command>env</command><env><CASE_X>1</CASE_X></env>", "<result>PATH=/usr/local/bin:/usr/bin:/bin\nCASE_X=1\n</result>", ""},
		{"ShellExecution", "<command>env</command><env><LD_PRELOAD>x</LD_PRELOAD></env>", "", "may not be set"},
		{"ShellExecution", "<command>/bin/echo x</command>", "", "--allow-command"},
		{"ShellExecution", "<command>false</command>", "", "exit status 1"},
		{"TaskCompleterInfo", "<taskName>Done</taskName>", "<name>Morgan Manager</name><userid>morgan</userid>", ""},
		{"TaskCompleterInfo", "<taskName>Open</taskName>", "", "nobody has completed"},
		{"SupervisorInfo", "<userid>erin</userid>", "<supervisorid>morgan</supervisorid>", ""},
		{"SupervisorInfo", "<userid>dana</userid>", "", "no supervisor"},
		{"DirectReports", "<positionname>" + post + "</positionname>", "erin", ""},
		{"UsersWithRole", "<rolename>Support</rolename>", "<userids>sam</userids>", ""},
		{"UsersWithRole", "<rolename>Baker</rolename>", "<userids/>", ""},
		{"UsersWithPosition", "<positionname>" + post + "</positionname>", "<userids>morgan</userids>", ""},
		{"ParticipantInfo", "<userid>morgan</userid>", "<fullname>Morgan Manager</fullname>", ""},
		{"ParticipantInfo", "<userid>nobody</userid>", "<userid/><firstname/>", ""},
	} {
		delete(untried, c.name)
		result, err := registry[c.name].Run(t.Context(), codelet.Call{
			Input: must(dom.ParseContent("T", c.input)), Case: 7, Process: model.Key{URI: "P", Version: "0.10"}, Org: directory,
			Completers: func(task string) ([]org.ID, error) { return map[string][]org.ID{"Done": {morgan.ID}}[task], nil },
		})
		got := dom.NewElement("T", result.Values...).Content()
		if c.refusal == "" && (err != nil || !strings.Contains(got, c.want)) || c.refusal != "" && (!fault.IsRefusal(err) || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s of %s gives %q, %v; want %q %s", c.name, c.input, got, err, c.want, c.refusal)
		}
	}
	if len(untried) > 0 || len(registry) != 11 {
		t.Errorf("of %d codelets, %d were not tried", len(registry), len(untried))
	}
}

func TestRandomWaitDelaysByWhatItReports(t *testing.T) {
	call := codelet.Call{Input: must(dom.ParseContent("T", "<interval>m</interval><max>1000</max>"))}
	result := must(codelet.Builtin(nil)["RandomWait"].Run(t.Context(), call))
	if result.Delay%time.Minute != 0 || result.Delay > 1000*time.Minute || result.Values[0].Text() != strconv.FormatInt(result.Delay.Milliseconds(), 10) {
		t.Errorf("it waits %v and reports %s", result.Delay, result.Values[0])
	}
}
