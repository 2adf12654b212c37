package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/jackc/pgx/v5"

	"ketch/internal/fault"
)

// Use says how a process means to use a database.
type Use int

// A PostgreSQL database takes many servers, an SQLite file one, and a restore must be alone.
const (
	Serving Use = iota
	Restoring
)

var errInUse = fault.Conflict("another Ketch is using this data; stop it first")

// Claim refuses a use that would clash with another process's. It lasts until release, or the end of the process.
func (at Location) Claim(ctx context.Context, use Use) (release func(), err error) {
	if at.URL != "" {
		return claimPostgres(ctx, at.URL, use)
	}
	if err := os.MkdirAll(at.Dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(at.Dir, "ketch.lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		err = errInUse
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { _ = file.Close() }, nil
}

func claimPostgres(ctx context.Context, url string, use Use) (func(), error) {
	config, err := postgresConfig(url)
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, err
	}
	release := func() { _ = conn.Close(context.WithoutCancel(ctx)) }
	query := "SELECT pg_try_advisory_lock_shared(hashtext('ketch'))"
	if use == Restoring {
		query = "SELECT pg_try_advisory_lock(hashtext('ketch'))"
	}
	var claimed bool
	if err = conn.QueryRow(ctx, query).Scan(&claimed); err == nil && !claimed {
		err = errInUse
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}
