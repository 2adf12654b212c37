package forms_test

import (
	"flag"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ketch/forms"
	"ketch/forms/jsondata"
	"ketch/internal/dom"
	"ketch/internal/xsd"
)

func TestMain(m *testing.M) {
	// A default, which -rapid.seed=0 replaces with a random one.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func (s specimen) open(t *rapid.T) *visit {
	return open(t, compile(t, s.schema, param("v", s.typeName)), s.input)
}

func TestRenderThenSubmitChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSpecimen(t)
		if got, want := s.open(t).post().result(), s.input.Content(); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}

func TestJSONKeepsDataValidAndWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSpecimen(t)
		types, variable := must(xsd.NewLibrary(must(dom.Parse(s.schema))(t)))(t), param("v", s.typeName).Declaration
		encoded := must(jsondata.Encode(types, variable, s.input.FirstElement()))(t)
		decoded := must(jsondata.Decode(types, variable, encoded))(t)
		if err := types.Record(variable).Validate(dom.NewElement("Task", decoded)); err != nil {
			t.Fatalf("%s became %s: %v", encoded, decoded, err)
		}
		if again := must(jsondata.Encode(types, variable, decoded))(t); string(again) != string(encoded) {
			t.Fatalf("%s became %s", encoded, again)
		}
	})
}

// inUse lists the values that are part of the output.
func inUse(entries []*forms.Entry) (values []*forms.Entry) {
	for _, e := range entries {
		switch {
		case e.Kind == forms.Value && e.Editable():
			values = append(values, e)
		case e.Kind != forms.Choice:
			values = append(values, inUse(e.Children)...)
		case e.Chosen() != nil:
			values = append(values, inUse([]*forms.Entry{e.Chosen()})...)
		}
	}
	return values
}

func TestEachInvalidValueIsReportedAtItsOwnField(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSpecimen(t)
		v := s.open(t)
		var changes, want, got []string
		for _, e := range inUse(v.sheet.Entries) {
			if rapid.Bool().Draw(t, "spoil") {
				name := strings.TrimPrefix(path.Base(e.Name), "@")
				if _, known := s.invalid[name]; !known { // a row's name ends in its key
					name = path.Base(path.Dir(e.Name))
				}
				changes, want = append(changes, e.Name, s.invalid[name]), append(want, e.Name)
			}
		}
		report := v.post(changes...).result()
		for _, problem := range v.sheet.Problems() {
			if problem.Entry == nil {
				t.Fatalf("a problem is at no field: %s", report)
			}
			got = append(got, problem.Entry.Name)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got\n%s\nwant errors at %v", report, want)
		}
	})
}

func TestABlankFormCanBeFilledWhateverIsPressed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSpecimen(t)
		s.input = nil
		v := s.open(t)
		for range 6 {
			values := v.page().Fill(rapid.Uint64().Draw(t, "seed"), nil)
			if buttons := v.page().Buttons(forms.ActionName); buttons != nil {
				values.Set(forms.ActionName, rapid.SampledFrom(buttons).Draw(t, "button"))
			}
			v.send(values)
		}
		if _, err := v.send(v.page().Fill(1, nil)).sheet.Output(); err != nil && !strings.Contains(err.Error(), "Choose an option") {
			t.Fatal(err) // the exception is a choice whose branches are all closed
		}
	})
}
