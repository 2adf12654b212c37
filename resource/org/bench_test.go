package org_test

import (
	"bytes"
	"fmt"
	"testing"

	"ketch/internal/store/storetest"
	"ketch/resource/org"
)

// crowd is a sheet of people. A tenth of them have each of ten roles.
func crowd(size int) []byte {
	sheet := bytes.NewBufferString("user,first name,last name,email,roles,capabilities\n")
	for i := range size {
		fmt.Fprintf(sheet, "u%d,First%d,Last%d,u%[1]d@example.com,Role %[4]d,Skill %[5]d\n", i, i%97, i%1009, i%10, i%50)
	}
	return sheet.Bytes()
}

func eachCrowd(b *testing.B, bench func(b *testing.B, fresh func() fixture, size int)) {
	for _, kind := range storetest.Kinds {
		for _, size := range []int{1000, 50_000} {
			b.Run(fmt.Sprint(kind.Name, "/", size), func(b *testing.B) {
				bench(b, func() fixture { return newFixture(b, storetest.Open(b, kind.New(b))) }, size)
			})
		}
	}
}

func BenchmarkDirectory(b *testing.B) {
	eachCrowd(b, func(b *testing.B, fresh func() fixture, size int) {
		f, ctx := fresh(), b.Context()
		must(f.ImportPeople(ctx, org.System, crowd(size)))
		role, person := must(f.Find(ctx, org.KindRole, "Role 1")), must(f.Find(ctx, org.KindParticipant, "u0"))
		for skill := range 10 {
			f.members(org.Rule{Roles: []org.ID{role}, Filters: []org.Filter{{Kind: org.KindCapability, Expression: fmt.Sprint("Skill ", skill)}}})
		}
		deep := must(f.SearchParticipants(ctx, org.System, org.Query{Limit: 900})).Next
		search := func(q org.Query) func(int) {
			return func(int) { must(f.SearchParticipants(ctx, org.System, q)) }
		}
		for _, c := range []struct {
			name string
			run  func(i int)
		}{
			{"list page", search(org.Query{After: deep})},
			{"search one word", search(org.Query{Text: "LAST"})},
			{"search two words", search(org.Query{Text: "first12 last12"})},
			{"search nobody", search(org.Query{Text: "zzz"})},
			{"warm audience", func(int) { f.members(org.Rule{Roles: []org.ID{role}}) }},
			{"change a role", func(i int) {
				must(f.UpdateParticipant(ctx, org.System, person, func(p *org.Participant) { p.Roles = []org.ID{role}[:i%2] }))
			}},
			{"new audience of a tenth", func(i int) { f.members(org.Rule{Roles: []org.ID{role, org.ID(fmt.Sprint(i))}}) }},
		} {
			b.Run(c.name, func(b *testing.B) {
				c.run(0)
				for i := 1; b.Loop(); i++ {
					c.run(i)
				}
			})
		}
	})
}
