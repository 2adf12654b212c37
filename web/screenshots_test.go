package web_test

import (
	"flag"
	"path/filepath"
	"testing"
	"time"

	"ketch/resource/cache"
	"ketch/resource/org"
	"ketch/templates"
)

var screenshots = flag.String("screenshots", "", "write the guide's screenshots to this folder")

// TestScreenshots makes the pictures of the README and docs/participants.md:
//
//	go test ./web -run TestScreenshots -screenshots ../docs/images
func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("no -screenshots folder")
	}
	file := func(name string) string { return filepath.Join(*screenshots, name+".png") }
	site := newDemo(t)
	site.Advance(3 * time.Hour)
	morgan, laptops := site.Actor("morgan"), site.items(1)[0].ID
	site.start("morgan", laptops)
	site.Must(site.Work.SetPriority(t.Context(), morgan, laptops, cache.High))
	site.Must(site.Work.Accept(t.Context(), morgan, site.items(2)[0].ID))
	site.Must(site.Work.Offer(t.Context(), site.Admin, site.items(5)[0].ID, []org.ID{morgan.ID}, nil))

	tab := site.tab("").Go("/login").Press("Morgan Manager").Window(1280, 520).Screenshot(file("queues"))
	tab.Go(templates.ItemPath(laptops)).Screenshot(file("item"))
	tab.Go("/login").Press("Erin Employee").Go("/requests").Dark(true).Screenshot(file("requests")).Dark(false)
	tab.Go("/login").Press("Administrator").Go("/admin/queues").Window(1280, 700).Click("Select Manager").Screenshot(file("admin-queues"))
}
