//go:build conformance

package diagram

import (
	"path"
	"strings"
	"testing"

	"ketch/engine/model"
	"ketch/engine/spec"
	"ketch/internal/sharedtest"
)

// uploads returns each reference file alone, and each folder of XPDL packages together, as they import each other.
func uploads(t *testing.T) map[string][]byte {
	all := map[string][]byte{}
	folders := map[string]map[string][]byte{}
	for _, file := range sharedtest.Find(t, "yawl/specs", ".yawl", ".xml") {
		all[file] = sharedtest.Read(t, file)
	}
	for _, file := range sharedtest.Find(t, "xpdl", ".xpdl") {
		all[file] = sharedtest.Read(t, file)
		if folders[path.Dir(file)] == nil {
			folders[path.Dir(file)] = map[string][]byte{}
		}
		folders[path.Dir(file)][path.Base(file)] = all[file]
	}
	for folder, files := range folders {
		var err error
		if all[folder], err = spec.Bundle(files); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func TestConformanceEveryNetIsDrawn(t *testing.T) {
	nets := map[*model.Net]string{}
	for name, file := range uploads(t) {
		for _, process := range spec.Read(file).Processes {
			for _, net := range process.Nets {
				nets[net] = name
			}
		}
	}
	labels, unplaced := 0, 0
	for net, file := range nets {
		if shown := strings.Count(render(t, net, Overlay{}), `class="dg-node`); shown < len(net.Tasks) {
			t.Errorf("%s, net %s: %d nodes for %d tasks", file, net.ID, shown, len(net.Tasks))
		}
		undrawn := *net
		undrawn.Layout = nil
		for _, d := range []*drawing{drawingOf(net), draw(&undrawn)} {
			if found := faults(d); found != nil {
				t.Errorf("%s, net %s: %v", file, net.ID, found)
			}
		}
		for _, e := range drawingOf(net).edges {
			if e.label.lines != nil {
				if labels++; e.label.box.Empty() {
					unplaced++
				}
			}
		}
	}
	if t.Logf("%d nets; %d of %d labels of flows found no room", len(nets), unplaced, labels); labels == 0 {
		t.Error("no net with labels was drawn")
	}
}
