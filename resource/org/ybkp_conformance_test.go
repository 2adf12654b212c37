//go:build conformance

package org_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ketch/internal/dom"
	"ketch/internal/sharedtest"
	"ketch/internal/store/storetest"
	"ketch/resource/org"
)

func TestConformanceBackupsRoundTrip(t *testing.T) {
	for _, kind := range storetest.Kinds {
		for _, path := range sharedtest.Find(t, "yawl", ".ybkp") {
			t.Run(kind.Name+"/"+path, func(t *testing.T) {
				f, file := newFixture(t, storetest.Open(t, kind.New(t))), sharedtest.Read(t, path)
				report := must(f.Import(t.Context(), org.System, file))
				if len(report.Notes) > 0 || !cmp.Equal(report.Added, report.InFile) {
					t.Errorf("the import was not whole: %+v", report)
				}
				exported := must(f.Export(t.Context(), org.System))
				want := slices.DeleteFunc(facts(must(dom.ParseFile(file)), ""), func(fact string) bool {
					return strings.Contains(fact, "/password=") || strings.Contains(fact, "/isAvailable=")
				})
				if diff := cmp.Diff(want, facts(must(dom.ParseFile(exported)), "")); diff != "" {
					t.Errorf("the export differs (-file +export):\n%s", diff)
				}
			})
		}
	}
}

// facts lists each id and each value of a file with its path, without the help of Ketch's reader.
func facts(n *dom.Node, path string) (all []string) {
	path += "/" + n.Name.Local
	if id := n.Attr("id"); id != "" {
		path += "[" + id + "]"
		all = append(all, path)
	}
	// To YAWL, "false" and the subcategory "None" mean the same as leaving the element out.
	if text := n.TrimmedText(); n.FirstElement() == nil && text != "" && text != "false" && text != "None" {
		all = append(all, path+"="+text)
	}
	for child := range n.Elements() {
		all = append(all, facts(child, path)...)
	}
	slices.Sort(all)
	return all
}
