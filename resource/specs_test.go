package resource_test

import (
	"fmt"
	"regexp"
	"strings"

	"ketch/engine"
	"ketch/resource/resourcetest"
)

// edited uploads a sequence of tasks, with each pair of old and new text replaced in its file.
func (s *site) edited(tasks []task, pairs ...string) engine.SpecID {
	s.t.Helper()
	s.uploads++
	file := string(resourcetest.Sequence(fmt.Sprint("P", s.uploads), tasks...))
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(file, pairs[i]) {
			s.t.Fatalf("the file has no %s", pairs[i])
		}
		file = strings.ReplaceAll(file, pairs[i], pairs[i+1])
	}
	return s.upload([]byte(file))
}

// instances are the edits that give a dynamic task n instances, whose notes are joined.
func instances(n int) []string {
	return []string{
		`<maximum>9</maximum><threshold>9</threshold>`, fmt.Sprintf(`<maximum>%d</maximum><threshold>%[1]d</threshold>`, n),
		`<splittingExpression query="/Net/note"/>`, fmt.Sprintf(`<splittingExpression query="for $i in 1 to %d return &lt;note&gt;{$i}&lt;/note&gt;"/>`, n),
	}
}

func dynamic(t task) task {
	t.Dynamic = true
	return t
}

// subnet are the edits that make the task Sub composite, with some tasks in its net.
func subnet(tasks ...task) []string {
	inner := regexp.MustCompile(`(?s)<decomposition.*</decomposition>`).FindString(string(resourcetest.Sequence("Inner", tasks...)))
	inner = strings.NewReplacer(`id="Net" isRootNet="true"`, `id="Sub"`, "/Net/", "/Sub/").Replace(inner)
	return []string{`<decomposition id="Sub" xsi:type="WebServiceGatewayFactsType">`, inner + `<decomposition id="Unused" xsi:type="WebServiceGatewayFactsType">`}
}

// fork returns tasks that run side by side after an automated one, until a join.
func fork(branches ...task) []task {
	tasks := []task{{ID: "Fork", Automated: true}}
	for _, branch := range branches {
		branch.Next = []string{"Join"}
		tasks[0].Next = append(tasks[0].Next, branch.ID)
		tasks = append(tasks, branch)
	}
	return append(tasks, task{ID: "Join", Join: "and"})
}

// forked launches a case that begins with a fork, and lets that pass.
func (s *site) forked(spec engine.SpecID) engine.CaseID {
	s.t.Helper()
	id := s.launch(spec)
	s.must(s.outbox.Drain(s.ctx))
	return id
}

// inEngine gives the engine a command directly, as Interface B and signals do.
func (s *site) inEngine(id engine.CaseID, by string, work func(*engine.Tx) error) error {
	return s.engine.Engine.Command(s.ctx, id, engine.Actor{ID: by}, work)
}
