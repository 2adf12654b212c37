package web_test

import (
	"flag"
	"path/filepath"
	"testing"
	"time"
)

var screenshots = flag.String("screenshots", "", "write the guide's screenshots to this folder")

// TestScreenshots makes the pictures of docs/participants.md:
//
//	go test ./web -run TestScreenshots -screenshots ../docs/images
func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("no -screenshots folder")
	}
	file := func(name string) string { return filepath.Join(*screenshots, name+".png") }
	site := newDemo(t)
	site.Advance(3 * time.Hour)
	tab := site.tab("")
	tab.Go("/login").Screenshot(file("login"))
	tab.Press("Morgan Manager").Screenshot(file("queues")).Phone(true).Dark(true).Screenshot(file("phone")).Phone(false).Dark(false)
	tab.Click("Select ").Screenshot(file("bulk")).Press("Manager approval").Screenshot(file("offered")).Press("Start").Screenshot(file("item"))
	tab.Go("/login").Press("Erin Employee").Go("/requests").Screenshot(file("requests")).Go("/requests/new").Screenshot(file("new")).Press("Purchase").Screenshot(file("launch"))
	tab.Go("/login").Press("Administrator").Go("/admin/queues?queue=worklisted").Screenshot(file("admin")).Press("Assign").Screenshot(file("assign"))
}
