package org_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"ketch/internal/clock"
	"ketch/internal/store"
	"ketch/internal/store/storetest"
	"ketch/resource/org"
)

var monday = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// fixture builds organisations in which each id is also the name.
type fixture struct {
	*org.Directory
	t  testing.TB
	db *store.DB
}

func newFixture(t testing.TB, db *store.DB) fixture {
	return fixture{org.New(db, clock.NewManual(monday)), t, db}
}

func each(t *testing.T, test func(*testing.T, fixture)) {
	storetest.Each(t, func(t *testing.T, db *store.DB) { test(t, newFixture(t, db)) })
}

func onSQLite(t testing.TB) fixture { return newFixture(t, storetest.Open(t, storetest.SQLite.New(t))) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

// check wants an error of a kind, or none, whose message has the given words.
func check(t testing.TB, what string, err, want error, words ...string) {
	t.Helper()
	if !errors.Is(err, want) || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(err.Error(), w) }) {
		t.Errorf("%s: got %v, want %v %q", what, err, want, words)
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func ids(list string) (all []org.ID) {
	for id := range strings.FieldsSeq(list) {
		all = append(all, org.ID(id))
	}
	return all
}

func (f fixture) add(kind org.Kind, id, parent, group org.ID) {
	must(f.CreateEntity(f.t.Context(), org.System, org.Entity{ID: id, Kind: kind, Name: string(id), Parent: parent, Group: group}))
}

func (f fixture) hire(id org.ID, holds string) org.Actor {
	p := org.NewParticipant(string(id))
	p.ID = id
	for _, held := range ids(holds) {
		list := p.Held(must(f.KindOf(f.t.Context(), held)))
		*list = append(*list, held)
	}
	return org.Actor{Participant: must(f.CreateParticipant(f.t.Context(), org.System, p))}
}

func (f fixture) company() {
	f.add(org.KindRole, "Staff", "", "")
	f.add(org.KindRole, "Clerk", "Staff", "")
	f.add(org.KindRole, "Trainee", "Clerk", "")
	f.add(org.KindGroup, "Firm", "", "")
	f.add(org.KindGroup, "R&D", "Firm", "")
	f.add(org.KindPosition, "Chief", "", "Firm")
	f.add(org.KindPosition, "Head", "Chief", "R&D")
	f.add(org.KindPosition, "Hand", "Head", "R&D")
	f.add(org.KindCapability, "French", "", "")
	f.add(org.KindCapability, "Law", "", "")
	f.hire("ann", "Staff Chief Law")
	f.hire("bob", "Clerk Head French Law")
	f.hire("cy", "Trainee Hand French")
	f.hire("di", "")
}

func (f fixture) members(rule org.Rule) []org.ID {
	return must(f.Members(f.t.Context(), must(f.Audience(f.t.Context(), rule))))
}
