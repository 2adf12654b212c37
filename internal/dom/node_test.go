package dom

import (
	"slices"
	"testing"
)

func TestAnyTextIsWrittenAsText(t *testing.T) {
	const text = "</a> & \"]]>\r\n\t\x00\xFF"
	const want = "</a> & \"]]>\r\n\t\uFFFD\uFFFD"
	root := mustParse(t, NewLeaf("a", text).SetAttr("b", text).String())
	if root.Text() != want || root.Attr("b") != want {
		t.Errorf("got %q and %q, want %q", root.Text(), root.Attr("b"), want)
	}
}

func TestGrowingAListLeavesItsNeighboursAlone(t *testing.T) {
	const text = `<a><b x="1"><c/></b><d y="2"><e/></d></a>`
	original := mustParse(t, text)
	for _, root := range []*Node{original.Clone(), mustParse(t, text)} {
		root.Child("b").SetAttr("x", "3").SetAttr("z", "4").Append(NewElement("f")).AppendText("g").AppendText("h")
		if want := `<a><b x="3" z="4"><c/><f/>gh</b><d y="2"><e/></d></a>`; root.String() != want {
			t.Errorf("got %s, want %s", root, want)
		}
	}
	if original.String() != text {
		t.Errorf("changing a clone changed the original to %s", original)
	}
}

func TestCloneHasItsOwnParents(t *testing.T) {
	clone := mustParse(t, `<a x="1"><b/></a>`).Clone()
	if clone.Parent != nil || clone.Child("b").Parent != clone || clone.Attrs[0].Parent != clone {
		t.Error("a clone refers to the original")
	}
}

func TestNamespacesOfAnInnerElement(t *testing.T) {
	inner := mustParse(t, `<a xmlns="u" xmlns:p="v" xmlns:q="w"><b xmlns:p="x" p:y="1"/></a>`).Child("b")
	if want := []Binding{{"p", "x"}, {"", "u"}, {"q", "w"}}; !slices.Equal(inner.InScope(), want) {
		t.Errorf("got %v in scope, want %v", inner.InScope(), want)
	}
	if uri, ok := inner.Resolve("q"); !ok || uri != "w" {
		t.Errorf("q stands for %q, %v", uri, ok)
	}
	if want := `<b xmlns:p="x" xmlns="u" p:y="1"/>`; inner.String() != want {
		t.Errorf("got %s, want %s", inner, want)
	}
}

func TestReadingThroughAMissingElement(t *testing.T) {
	missing := NewElement("a").Child("b").Child("c")
	if got := missing.Text() + missing.Attr("d") + missing.String() + missing.Content(); got != "" || missing.Clone() != nil {
		t.Errorf("got %q", got)
	}
}
