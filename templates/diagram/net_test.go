package diagram

import (
	"slices"
	"strings"
	"testing"

	"ketch/engine/model"
	"ketch/engine/spec"
	"ketch/examples"
	"ketch/internal/dom"
)

func purchase(t *testing.T) *model.Net {
	t.Helper()
	file, err := examples.Files.ReadFile("purchase-approval.yawl")
	if err != nil {
		t.Fatal(err)
	}
	return spec.Read(file).Processes[0].Root
}

// render returns the markup, which must be well-formed and hold no inline style.
func render(t *testing.T, net *model.Net, overlay Overlay) string {
	t.Helper()
	var page strings.Builder
	if err := Net(net, overlay).Render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	if _, err := dom.Parse(page.String()); err != nil || strings.Contains(page.String(), ` style="`) {
		t.Fatalf("net %s: %v in %s", net.ID, err, page.String())
	}
	return page.String()
}

func TestPathTaken(t *testing.T) {
	for name, test := range map[string]struct {
		overlay Overlay
		want    []string
	}{
		"no case":  {Overlay{}, nil},
		"launched": {Overlay{Tokens: map[string]int{"Start": 1}, Tasks: map[string]Mark{"Manager_approval": {State: Live}}}, nil},
		"escalated, and so not by the direct flow": {
			Overlay{Trail: []string{"Manager_approval", "Director_approval", "Decision"}, Tasks: map[string]Mark{"Finance_approval": {State: Live}}},
			[]string{"Decision>Finance_approval", "Director_approval>Decision", "Manager_approval>Director_approval", "Start>Manager_approval"},
		},
		"rejected": {
			Overlay{Trail: []string{"Manager_approval", "Decision"}},
			[]string{"Decision>End", "Manager_approval>Decision", "Start>Manager_approval"},
		},
	} {
		var got []string
		for e, taken := range sceneOf(purchase(t), test.overlay).taken {
			if taken {
				got = append(got, e.from.id+">"+e.to.id)
			}
		}
		if slices.Sort(got); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestMarksAreShownAndSpoken(t *testing.T) {
	page := render(t, purchase(t), Overlay{
		Tokens: map[string]int{"c{Place_order_Confirm_delivery}": 2},
		Tasks:  map[string]Mark{"Manager_approval": {State: Late, Count: 12, Note: "3 h", Href: "/nets/a?b=1&c=2"}},
	})
	for _, want := range []string{
		`<a href="/nets/a?b=1&amp;c=2"><g class="dg-node dg-late" role="img" aria-label="Manager approval (late, 12 open items, 3 h, has a deadline, waits for one path, takes one path). Next: Director approval`,
		`Next: Confirm delivery (2 tokens).`, `>12</text>`, `>3 h</text>`, `>2</text>`, `>Over 1,000</text>`,
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the diagram lacks %s", want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	net := purchase(t)
	net.Name, net.Tasks[0].Name, net.Tasks[0].Out[0].Label = `"><b>`, `"><b>`, `</title><b>`
	if page := render(t, net, Overlay{}); strings.Contains(page, "<b>") {
		t.Errorf("a name became markup: %s", page)
	}
}

func TestANetWithNothingInIt(t *testing.T) {
	if page := render(t, &model.Net{Name: "Draft"}, Overlay{}); !strings.Contains(page, "Diagram of Draft") {
		t.Error(page)
	}
}
