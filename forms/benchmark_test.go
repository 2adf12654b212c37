package forms_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"ketch/forms"
	"ketch/templates/form"
)

func benchmarkRender(b *testing.B, f *forms.Form, source forms.Source) {
	for b.Loop() {
		must(0, form.Fields(must(f.Open(source))(b)).Render(context.Background(), io.Discard))(b)
	}
}

func BenchmarkRender100Fields(b *testing.B) {
	var params []forms.Parameter
	var input strings.Builder
	for i := range 100 {
		kind := [][2]string{{"string", "Some text"}, {"Money", "12.50"}, {"date", "2027-01-02"}, {"boolean", "true"}, {"Unit", "box"}}[i%5]
		params = append(params, param(fmt.Sprint("field", i), kind[0]))
		fmt.Fprintf(&input, "<field%d>%s</field%[1]d>", i, kind[1])
	}
	benchmarkRender(b, compile(b, orderSchema, params...), forms.Source{Input: data(b, input.String())})
}

func BenchmarkTable(b *testing.B) {
	f := compile(b, orderSchema, param("order", "Order"))
	for _, rows := range []int{100, 1000, 10_000} {
		const line = "<line><article>Ink</article><quantity>2</quantity><unit>box</unit><price>1</price></line>"
		source := forms.Source{Input: data(b, strings.Replace(anOrder, "<line>", strings.Repeat(line, rows-2)+"<line>", 1))}
		b.Run(fmt.Sprint("render/", rows), func(b *testing.B) { benchmarkRender(b, f, source) })
		b.Run(fmt.Sprint("submit/", rows), func(b *testing.B) {
			posted := source
			posted.Typed = open(b, f, source.Input).page().Values()
			for b.Loop() {
				must(must(f.Open(posted))(b).Output())(b)
			}
		})
	}
}
