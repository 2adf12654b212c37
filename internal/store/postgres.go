package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
)

const (
	defaultPoolSize = 20
	connectTimeout  = 10 * time.Second
	commitTimeout   = time.Minute
)

// postgresBackend sends a batch as one pipeline: one round trip, one implicit transaction.
type postgresBackend struct {
	pool      *pgxpool.Pool
	sqlDB     *sql.DB
	stopRelay context.CancelFunc
	relaying  sync.WaitGroup
}

func postgresConfig(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	// Every query is written for an index. A prepared plan outlives the size of its table,
	// so one made while the table was small must not be a scan of all of it.
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET enable_seqscan = off; SET jit = off")
		return err
	}
	return config, nil
}

func (db *DB) openPostgres(ctx context.Context, url string) error {
	config, err := postgresConfig(url)
	if err != nil {
		return err
	}
	// The pool outlives the call that opens it.
	relayCtx, stop := context.WithCancel(context.WithoutCancel(ctx))
	p := &postgresBackend{stopRelay: stop}
	if p.pool, err = pgxpool.NewWithConfig(relayCtx, config); err != nil {
		stop()
		return err
	}
	p.sqlDB = stdlib.OpenDBFromPool(p.pool)
	if db.reader, err = gorm.Open(postgres.New(postgres.Config{Conn: p.sqlDB}), gormConfig()); err != nil {
		return errors.Join(fmt.Errorf("connect to PostgreSQL: %w", err), p.close())
	}
	db.writer, db.backend = db.reader, p
	relay := newRelay(p.pool, db.Signals)
	p.relaying.Go(func() { relay.send(relayCtx) })
	p.relaying.Go(func() { relay.receive(relayCtx) })
	return nil
}

func (p *postgresBackend) close() error {
	p.stopRelay()
	p.relaying.Wait()
	defer p.pool.Close()
	return p.sqlDB.Close()
}

func (*postgresBackend) adapt(query Statement) Statement {
	return Statement{SQL: strings.ReplaceAll(query.SQL, inList, " = ANY(?)"), Args: query.Args}
}

func (p *postgresBackend) query(ctx context.Context, query Statement, read func(cursor) error) error {
	rows, err := p.pool.Query(ctx, numberArguments(query.SQL), query.Args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return read(rows)
}

func (p *postgresBackend) commit(ctx context.Context, statements []Statement) error {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	var pipeline pgx.Batch
	for _, statement := range statements {
		query := numberArguments(statement.SQL)
		if statement.guard {
			// The server must fail the transaction: it commits before we hear a row count.
			query = "WITH changed AS (" + query + " RETURNING 1) SELECT require_change(count(*)) FROM changed"
		}
		pipeline.Queue(query, statement.Args...)
	}
	err := p.pool.SendBatch(ctx, &pipeline).Close()
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch failure.Code {
		case "40001", "40P01", "23505": // a failed guard, a deadlock, a duplicate key
			return fmt.Errorf("%w: %w", ErrStale, err)
		}
	}
	return err
}

func numberArguments(query string) string {
	var numbered strings.Builder
	numbered.Grow(len(query) + len(query)/4)
	for n := 1; ; n++ {
		before, after, found := strings.Cut(query, "?")
		numbered.WriteString(before)
		if !found {
			return numbered.String()
		}
		numbered.WriteByte('$')
		numbered.WriteString(strconv.Itoa(n))
		query = after
	}
}

func (p *postgresBackend) nextID(ctx context.Context, table string) (id int64, err error) {
	err = p.pool.QueryRow(ctx, "SELECT nextval(pg_get_serial_sequence($1, 'id'))", table).Scan(&id)
	return id, err
}
