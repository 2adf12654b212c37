package web_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"ketch/cmd/server/app/apptest"
	"ketch/resource/resourcetest"
	"ketch/web/webtest"
)

// lookAt audits the page and, if KETCH_SCREENSHOTS names a folder, saves it there.
func lookAt(tab *webtest.Tab, name string) *webtest.Tab {
	if folder := os.Getenv("KETCH_SCREENSHOTS"); folder != "" {
		tab.Screenshot(filepath.Join(folder, name+".png"))
	}
	return tab.Audit()
}

func TestCasesInABrowser(t *testing.T) {
	s := newCaseSite(t)
	spec := s.open(s.Example("purchase-approval.yawl"))
	for _, title := range []string{"Chairs for the meeting room", "Desk lamps", "Laptops for two new starters"} {
		id := s.purchase(spec, title)
		s.Advance(5 * time.Hour)
		s.take("morgan", id)
		s.Advance(40 * time.Minute)
		if id < 3 {
			s.work("morgan", id, "<decision>Approve</decision><comment>Within the budget.</comment>")
		}
		s.Advance(20 * time.Hour)
	}
	s.note(s.open(failingProcess), "invoice 17")
	s.Settle()
	file := filepath.Join(t.TempDir(), "audit.yawl")
	s.Must(os.WriteFile(file, unknownRole, 0o600))

	tab := webtest.NewTab(t, s.URL).SignIn("admin", apptest.Password)
	lookAt(tab.Go("/cases").Choose("Specification", file).Press("Upload").Has("Loaded Audit", "RO-unknown").Until(`document.querySelector("td .badge.danger") !== null`), "cases")
	tab.Go("/cases?q=CHAIRS").Lacks("Desk lamps").Press("Case 1 · Purchase approval")
	lookAt(tab.Fill("Add a comment", "Finance has asked for a second quote.").Press("Comment").Has("Your comment is added", "completed Manager approval"), "case")
	lookAt(tab.Go("/scopes/1-1/variables/request").Fill("Title", "Stools"), "variable").Press("Save").Has("edited the data")

	tab.Go("/cases/bulk").Fill("Action", "Reassign work").Fill("Take from", "morgan").Fill("Give to", "dana").Press("Preview")
	lookAt(tab.Has("This would reassign 1 work item"), "bulk").Press("Reassign 1 work item").Has("Running")
	s.Settle()
	lookAt(tab.Has("Finished", "1 work item done"), "bulk-run")

	lookAt(tab.Go("/dashboard").Has("Manager approval", "Dana"), "dashboard")
	lookAt(tab.Go("/deadlines"), "deadlines").Press("Check deadlines").Has("No deadline was due")
	tab.Go("/incidents").Press("Retry").Has("trying again")
	s.Settle()
	lookAt(tab.Reload().Has("The ledger is closed"), "incidents").Press("Do it by hand").Press("Complete")
	tab.Go("/cases/4").Has("The case completed")
}

func TestSpecificationsInABrowser(t *testing.T) {
	s := newCaseSite(t)
	s.purchase(s.open(s.Example("purchase-approval.yawl")), "Chairs")
	s.note(s.open(twoTasks("1.0")), "x")
	s.open(twoTasks("2.0", resourcetest.Task{ID: "Archive"}))
	s.Upload(unknownRole)
	s.Advance(3 * time.Hour)

	tab := webtest.NewTab(t, s.URL).SignIn("admin", apptest.Password)
	lookAt(tab.Go("/specifications"), "specifications")
	lookAt(tab.Press("Purchase approval").Has("3 hours"), "specification")
	lookAt(tab.Press("Forms").Press("Check the values").Has("There is a problem"), "form-preview")
	lookAt(tab.Go("/specifications/1/settings").Click("Use a working time of its own").Press("Save").Has("Saved the settings", "Holidays"), "settings")
	lookAt(tab.Press("Deadline policies").Press("Edit").Fill("Remind after", "2 working days"), "policy").Press("Save").Has("2 working days")
	lookAt(tab.Go("/specifications/2/versions").Has("task Archive"), "versions")
	lookAt(tab.Go("/specifications/4/performers").Fill("Name for", "Finance").Press("Save").Lacks("Missing"), "performers")
}
