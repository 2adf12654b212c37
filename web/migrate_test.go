package web_test

import (
	"fmt"
	"testing"

	"ketch/cmd/server/app/apptest"
	"ketch/resource/resourcetest"
	"ketch/web/webtest"
)

func TestMigrationInChromium(t *testing.T) {
	s := apptest.New(t)
	version := func(number string, first string) []byte {
		return resourcetest.Process{Name: "Claims", Version: number, Tasks: []resourcetest.Task{{ID: first}, {ID: "Pay"}}}.File()
	}
	from, to := s.Upload(version("1.0", "Check")), s.Upload(version("2.0", "Review"))
	_, err := s.Work.Launch(t.Context(), s.Admin, from, resourcetest.Note("Net", "a claim"))
	s.Must(err)

	tab := webtest.NewTab(t, s.URL).SignIn("admin", apptest.Password).Go(fmt.Sprintf("/specifications/%d/migrate?to=%d", from, to))
	tab.Lacks("Migrate").Press("Dry run").Has("Case 1: it waits in Check, which is mapped to no task", "0 cases can move, 1 cannot").Audit()
	tab.Fill("Task Check", "Review").Press("Dry run").Has("1 case can move, 0 cannot")
	tab.Press("Migrate").Has("1 case moved, 0 stayed")
	tab.Go("/queues").Has("Review", "a claim")
}
