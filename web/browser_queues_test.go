package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"ketch/templates"
	"ketch/web/webtest"
)

func TestBrowserQueuesAreLiveAndStillUnderThePointer(t *testing.T) {
	site := newClaimSite(t)
	tab := site.tab("erin").Go("/queues").Has("all caught up")
	taxi := site.claim("Taxi")
	site.claim("Hotel")
	tab.Has("Taxi", "Hotel", "Offered 2")

	type place struct{ X, Y float64 }
	const hotel = `[...document.querySelectorAll("tbody tr")].find((r) => r.textContent.includes("Hotel")).querySelector(".act").getBoundingClientRect().toJSON()`
	before := webtest.Eval[place](tab, hotel)
	tab.Do(chromedp.MouseEvent("mouseMoved", before.X+5, before.Y+5))
	site.start("sam", taxi)
	site.claim("Lunch")
	tab.Has("Lunch").Until(`document.querySelector("tr.gone")?.textContent.includes("Taxi")`)
	if after := webtest.Eval[place](tab, hotel); after != before {
		t.Errorf("the row under the pointer moved from %v to %v", before, after)
	}
	tab.Press("Start: Check claim, case 1").Has("Sam Support has taken this item", "Hotel").Audit().Press("Open next").Has("Hotel").Audit()

	tab.Go("/queues").Do(chromedp.MouseEvent("mouseMoved", before.X+5, before.Y+5))
	site.Must(site.Cases.Cancel(t.Context(), site.Admin, 2))
	tab.Until(`document.querySelector("tr.gone")`).Do(chromedp.MouseEvent("mouseMoved", 5, 500))
	tab.Until(`document.querySelectorAll("tbody tr").length === 1`).Lacks("Hotel")
}

func TestBrowserKeyboardBulkAndViews(t *testing.T) {
	site := newClaimSite(t)
	site.claim("Taxi")
	site.claim("Hotel")
	site.claim("Lunch")
	tab := site.tab("morgan").InZone("Asia/Tokyo").Go("/queues")
	tab.Keys("jjjkxkx").Has("2 selected").Audit().Press("Accept").Has("Done for 2 of 2 items").Press("Back to the queue")

	tab.Click("Select all").Fill("To", "sa").Until(`document.querySelector("datalist option")?.value === "sam"`)
	tab.Fill("To", "sam").Press("Delegate").Has("Done for 2 of 3 items", "Delegated to Sam Support", "while it is offered").Audit()

	site.claim("Ferry")
	tab.Keys("g").Await(chromedp.KeyEvent("q")).Keys("/").Until(`document.activeElement.name === "q"`).Fill("Search this queue", "ferry")
	tab.Await(chromedp.KeyEvent("\r")).Has("Ferry").Lacks("Lunch")
	tab.Click("Save view").Fill("Name of the view", "Boats").Press("Save view").Go("/queues").Press("Boats").Lacks("Lunch")
	if path := tab.Path(); path != "/queues?q=ferry" {
		t.Errorf("the saved view is at %s", path)
	}
	tab.Press("Remove view").Keys("j").Await(chromedp.KeyEvent("s")).Has("Lunch", "4 Mar 2030, 20:00")
	tab.Fill("Remark", "fine").Fill("Amount", "8").Await(chromedp.KeyEvent("\r", chromedp.KeyModifiers(chromedp.ModifierCtrl))).Has("Completed")
	tab.Keys("?").Until(`document.querySelector("#shortcuts:popover-open")`).Audit()
}

// The tests above audit the pages that they pass; this one takes the rest.
func TestBrowserRemainingPagesAreAccessible(t *testing.T) {
	site := newClaimSite(t)
	site.started("erin")
	item := templates.ItemPath(site.claim("Hotel"))
	site.client("admin").Get(site.started("admin")).Submit("Complete", validClaim()).OK()
	tab := site.tab("").Go("/login").Audit().As(site.client("admin"))
	for _, path := range []string{"/queues", "/queues/completed", "/admin/queues", item + "?why=erin", "/admin/caches", "/password", "/nowhere"} {
		tab.Go(path).Audit()
	}
	tab.Go("/admin/queues").Press("Resync").Audit()
	tab.Phone(true).Click("Menu").Press("My requests").Has("Train to Leeds")
}
