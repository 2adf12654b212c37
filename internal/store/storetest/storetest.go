// Package storetest gives tests real, empty databases of both kinds.
package storetest

import (
	"testing"

	"ketch/internal/store"
)

// Kind is one of the databases that Ketch runs on.
type Kind struct {
	Name string
	// New makes an empty database that lasts as long as the test.
	New func(testing.TB) store.Location
}

// The kinds of database.
var (
	SQLite   = Kind{"sqlite", func(t testing.TB) store.Location { return store.Location{Dir: t.TempDir()} }}
	Postgres = Kind{"postgres", newPostgres}
	Kinds    = []Kind{SQLite, Postgres}
)

// Each runs test on an open database of each kind.
func Each(t *testing.T, test func(*testing.T, *store.DB)) {
	t.Helper()
	EachLocation(t, func(t *testing.T, at store.Location) { test(t, Open(t, at)) })
}

// EachLocation is Each for a test that opens the database itself, to restart it or to have replicas.
func EachLocation(t *testing.T, test func(*testing.T, store.Location)) {
	t.Helper()
	for _, kind := range Kinds {
		t.Run(kind.Name, func(t *testing.T) { test(t, kind.New(t)) })
	}
}

// Open opens a database and closes it when the test ends.
func Open(t testing.TB, at store.Location) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), at)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}
