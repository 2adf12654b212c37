package web_test

import (
	"bytes"
	"errors"
	"flag"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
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
	file := func(name string) string {
		path := filepath.Join(*screenshots, name+".png")
		t.Cleanup(func() { shrink(t, path) })
		return path
	}
	site := newDemo(t)
	site.Advance(3 * time.Hour)
	morgan, laptops := site.Actor("morgan"), site.items(1)[0].ID
	site.start("morgan", laptops)
	site.Must(site.Work.SetPriority(t.Context(), morgan, laptops, cache.High))
	site.Must(site.Work.Accept(t.Context(), morgan, site.items(2)[0].ID))
	site.Must(site.Work.Offer(t.Context(), site.Admin, site.items(5)[0].ID, []org.ID{morgan.ID}, nil))

	tab := site.tab("").Go("/login").Press("Morgan Manager").Window(1280, 520).Screenshot(file("queues"))
	tab.Go(templates.ItemPath(laptops)).Has("Add a comment").Screenshot(file("item"))
	tab.Go("/login").Press("Erin Employee").Go("/requests").Dark(true).Screenshot(file("requests")).Dark(false)
	tab.Go("/login").Press("Administrator").Go("/admin/queues").Window(1280, 780).Click("Select Manager").Screenshot(file("admin-queues"))
}

// shrink rewrites a picture with its 256 commonest colours.
func shrink(t *testing.T, path string) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	bounds, counts := picture.Bounds(), map[color.Color]int{}
	for i := range bounds.Dx() * bounds.Dy() {
		counts[picture.At(i%bounds.Dx(), i/bounds.Dx())]++
	}
	colours := slices.SortedFunc(maps.Keys(counts), func(a, b color.Color) int { return counts[b] - counts[a] })
	small := image.NewPaletted(bounds, colours[:min(len(colours), 256)])
	draw.Draw(small, bounds, picture, bounds.Min, draw.Src)
	var encoded bytes.Buffer
	if err := errors.Join(png.Encode(&encoded, small), os.WriteFile(path, encoded.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
}
