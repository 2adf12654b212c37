package xsd

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"

	"ketch/internal/xstime"
)

// examples holds a value for each built-in type whose base's would not do.
var examples = map[string]string{
	"string": "text", "anySimpleType": "text", "language": "en", "QName": "name", "anyURI": "https://example.org/page",
	"boolean": "true", "decimal": "12.5", "float": "12.5", "double": "12.5", "integer": "12", "nonPositiveInteger": "-12",
	"date": "2027-03-31", "time": "14:30:00", "dateTime": "2027-03-31T14:30:00", "duration": "P2DT4H",
	"gYear": "2027", "gYearMonth": "2027-03", "gMonth": "--03", "gMonthDay": "--03-31", "gDay": "---31",
	"hexBinary": "0FB7", "base64Binary": "S2V0Y2g=",
}

// Example returns a value that the type accepts, if it can think of one.
func (s *Simple) Example() (string, bool) { return s.example() }

func (s *Simple) findExample() (string, bool) {
	for _, candidate := range s.candidates() {
		if candidate != "" && s.Validate(candidate) == nil {
			return candidate, true
		}
	}
	return "", false
}

func (s *Simple) candidates() []string {
	var candidates []string
	for _, option := range s.Facets("enumeration") {
		candidates = append(candidates, option.Value)
	}
	for name := s.Builtin; name != ""; name = builtins[name].base {
		if s.Facets("pattern") == nil || !s.Is("string") {
			candidates = append(candidates, examples[name])
		}
	}
	length, _ := strconv.Atoi(cmp.Or(s.Facet("length"), s.Facet("minLength")))
	length = min(max(length, 1), 10_000)
	for restriction := s; restriction != nil; restriction = restriction.base {
		for _, facet := range restriction.facets {
			if facet.Name == "pattern" {
				candidates = append(candidates, samplesOf(facet.Value, length)...)
			}
		}
	}
	for _, member := range s.Members {
		candidates = append(candidates, member.candidates()...)
	}
	if s.Item != nil {
		item, _ := s.Item.Example()
		return append(candidates, trimSpace(strings.Repeat(item+" ", length)))
	}
	candidates = append(candidates, s.withinBounds()...)
	base64 := strings.Repeat("AAAA", length/3) + []string{"", "AA==", "AAA="}[length%3]
	return append(candidates, "1", "0", "-1", strings.Repeat("x", length), strings.Repeat("0F", length), base64, trimSpace(strings.Repeat("x ", length)))
}

// withinBounds proposes the bounds and values next to them.
func (s *Simple) withinBounds() []string {
	low, high := cmp.Or(s.Facet("minInclusive"), s.Facet("minExclusive")), cmp.Or(s.Facet("maxInclusive"), s.Facet("maxExclusive"))
	candidates := []string{low, high}
	for _, bound := range []string{low, high} {
		if _, err := strconv.ParseFloat(bound, 64); err == nil {
			candidates = append(candidates, numbersBeside(bound)...)
		}
		for _, form := range []xstime.Form{xstime.Date, xstime.Time, xstime.DateTime} {
			candidates = append(candidates, momentsBeside(form, bound)...)
		}
		if duration, err := xstime.ParseDuration(bound); err == nil {
			candidates = append(candidates, "PT1S", xstime.Duration{Months: duration.Months, Seconds: duration.Seconds + 1}.String())
		}
	}
	return candidates
}

func numbersBeside(bound string) (numbers []string) {
	number, ok := new(big.Rat).SetString(bound)
	for places, step := 0, int64(1); ok && places < 8; places, step = places+1, step*10 {
		numbers = append(numbers,
			new(big.Rat).Add(number, big.NewRat(1, step)).FloatString(places),
			new(big.Rat).Sub(number, big.NewRat(1, step)).FloatString(places))
	}
	return numbers
}

func momentsBeside(form xstime.Form, bound string) (moments []string) {
	moment, err := xstime.Parse(form, bound)
	if err != nil {
		return nil
	}
	for _, seconds := range []int64{60, -60, 86400, -86400} {
		beside := moment
		beside.Clock = xstime.Span(seconds, 0).AddTo(moment.Clock)
		moments = append(moments, beside.String())
	}
	return moments
}
