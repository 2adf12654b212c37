package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"ketch/internal/store"
	"ketch/internal/store/storetest"
)

func TestOnlyItsOwnerCanReadANewDatabase(t *testing.T) {
	at := storetest.SQLite.New(t)
	storetest.Open(t, at)
	for _, name := range []string{store.FileName, store.FileName + "-wal"} {
		if info, err := os.Stat(filepath.Join(at.Dir, name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}
