package dom

import (
	"strings"
	"testing"
)

// caseData is about 1 KB, as the data of a usual case is.
var caseData = `<Net><order id="7">` +
	strings.Repeat("<item><name>Paper &amp; ink</name><price>12.50</price><count>3</count></item>", 13) + "</order></Net>"

func BenchmarkParse(b *testing.B) {
	b.SetBytes(int64(len(caseData)))
	for b.Loop() {
		mustParse(b, caseData)
	}
}

func BenchmarkString(b *testing.B) {
	root := mustParse(b, caseData)
	for b.Loop() {
		_ = root.String()
	}
}

func BenchmarkClone(b *testing.B) {
	root := mustParse(b, caseData)
	for b.Loop() {
		root.Clone()
	}
}

func mustParse(t testing.TB, text string) *Node {
	root, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return root
}
