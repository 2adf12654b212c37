package resource_test

import (
	"fmt"
	"strings"
	"testing"

	"ketch/engine"
	"ketch/internal/store"
	"ketch/internal/store/storetest"
	"ketch/resource/distribute"
	"ketch/resource/org"
)

func eachBenchSite(b *testing.B, run func(*testing.B, func() *site)) {
	for _, kind := range storetest.Kinds {
		b.Run(kind.Name, func(b *testing.B) {
			run(b, func() *site { return siteOn(b, storetest.Open(b, kind.New(b))) })
		})
	}
}

// roleOf imports a role with some members.
func (s *site) roleOf(members int) org.ID {
	var file strings.Builder
	file.WriteString(`<orgdata><roles><role id="RO-many"><name>Many</name></role></roles><participants>`)
	for i := range members {
		fmt.Fprintf(&file, `<participant id="PA-%d"><userid>u%[1]d</userid><firstname>U</firstname><lastname>%[1]d</lastname><roles><role>RO-many</role></roles></participant>`, i)
	}
	_, err := s.org.Import(s.ctx, s.admin, []byte(file.String()+"</participants></orgdata>"))
	s.must(err)
	return "RO-many"
}

func benchmarkLaunches(b *testing.B, s *site, spec engine.SpecID) {
	s.launch(spec)
	for b.Loop() {
		s.launch(spec)
	}
}

func BenchmarkOffer(b *testing.B) {
	eachBenchSite(b, func(b *testing.B, newSite func() *site) {
		for _, members := range []int{5, 5_000} {
			s := newSite()
			spec := s.process(rules{Roles: []org.ID{s.roleOf(members)}}.Task("A"))
			b.Run(fmt.Sprint("role of ", members), func(b *testing.B) { benchmarkLaunches(b, s, spec) })
		}
	})
}

// BenchmarkAllocators allocates among 20 people who have each completed the task 0 or 10,000 times.
func BenchmarkAllocators(b *testing.B) {
	const members = 20
	eachBenchSite(b, func(b *testing.B, newSite func() *site) {
		for _, allocator := range distribute.Allocators() {
			for _, each := range []int{0, 10_000} {
				b.Run(fmt.Sprint(allocator.Name, "/history of ", each*members), func(b *testing.B) {
					s := newSite()
					spec := s.process(rules{Roles: []org.ID{s.roleOf(members)}, Allocator: allocator.Name}.Task("A"))
					s.addHistory(spec, members, each)
					for b.Loop() {
						id := s.launch(spec)
						b.StopTimer()
						s.cancel(id) // so that only the history differs
						b.StartTimer()
					}
				})
			}
		}
	})
}

func (s *site) addHistory(spec engine.SpecID, members, each int) {
	var b store.Batch
	for member := range members {
		person := fmt.Sprint("PA-", member)
		b.Exec(`WITH RECURSIVE n(i) AS (SELECT CAST(0 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO completions SELECT i + ?, ?, 'Net', 'A', ?, '', false, i, '' FROM n WHERE i > 0`, each, engine.CaseID(1e6+member).Key(1), spec, person)
		b.Insert("track_records", []store.Row{{spec, "Net", "A", person, each, 1, each, each, each, each, 1, each, each, each}})
	}
	s.must(s.db.Commit(s.ctx, &b))
}
