package org_test

import (
	"strings"
	"testing"

	"ketch/internal/fault"
	"ketch/resource/org"
)

func TestSearch(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		ctx := t.Context()
		must(f.ImportPeople(ctx, org.System, []byte(`user,name,email
aa,Anna Andersen,anna@example.com
zs,Zoë Smith,secret@example.com
bs,Bob Smith,
so,Søren O'Brien-Smithson,
id,Иван Дорн,`)))
		find := func(text string) string {
			var found []string
			for q := (org.Query{Text: text, Limit: 2}); ; {
				page := must(f.SearchParticipants(ctx, org.System, q))
				for _, p := range page.Items {
					found = append(found, p.UserID)
				}
				if q.After = page.Next; q.After == "" {
					return strings.Join(found, " ")
				}
			}
		}
		for text, want := range map[string]string{
			"": "aa bs so zs id", "AN": "aa", "smith": "bs zs so", "smi zoe": "zs", "soren obrien": "so", "ДОРН": "id",
			"zs": "zs", "Secret@Ex": "zs", "mith": "", "smith %": "bs zs so", "\x00": "",
		} {
			same(t, "search for "+text, find(text), want)
		}
		same(t, "picking by address", must(f.PickPeople(ctx, org.System, org.Query{Text: "secret@"})).Items, nil)
		check(t, "a made-up place", errOf(f.PickPeople(ctx, org.System, org.Query{After: "!"})), fault.ErrInvalid)

		same(t, "resolve", must(f.ResolvePerson(ctx, org.System, "smith, bob")).UserID, "bs")
		check(t, "resolve several", errOf(f.ResolvePerson(ctx, org.System, "smith")), fault.ErrInvalid, "bs (Bob Smith)")
		check(t, "resolve nothing", errOf(f.ResolvePerson(ctx, org.System, "?")), fault.ErrInvalid, "nobody")

		must(f.UpdateParticipant(ctx, org.System, must(f.Find(ctx, org.KindParticipant, "bs")), func(p *org.Participant) { p.LastName = "Adams" }))
		same(t, "the old name", find("smith"), "zs so")
		same(t, "the new name", find("a"), "aa bs")
	})
}
