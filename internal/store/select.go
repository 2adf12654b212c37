package store

import "context"

// inList is the condition whose argument is a slice.
const inList = " IN ?"

// cursor is the rows of a query, from either database's driver.
type cursor interface {
	Next() bool
	Scan(targets ...any) error
	Err() error
}

// Select runs a query and reads each row into the targets of a new T. It is for hot paths, where GORM's
// building of the statement and matching of columns cost more than the query. Like Read, it sees every commit that has returned.
// As in GORM, "IN ?" takes a slice; but the statement is the same for any length, so it is prepared once.
func Select[T any](ctx context.Context, db *DB, targets func(*T) []any, sql string, args ...any) (all []*T, err error) {
	query := db.backend.adapt(Statement{SQL: sql, Args: args})
	db.watcher.saw(query)
	err = db.backend.query(ctx, query, func(rows cursor) error {
		for rows.Next() {
			row := new(T)
			if err := rows.Scan(targets(row)...); err != nil {
				return err
			}
			all = append(all, row)
		}
		return rows.Err()
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// SelectOne is Select for the first row; nil if there is none.
func SelectOne[T any](ctx context.Context, db *DB, targets func(*T) []any, sql string, args ...any) (*T, error) {
	rows, err := Select(ctx, db, targets, sql, args...)
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], nil
}

// SelectInto is Select for a query of exactly one row, such as an aggregate.
func SelectInto(ctx context.Context, db *DB, targets []any, sql string, args ...any) error {
	_, err := Select(ctx, db, func(*struct{}) []any { return targets }, sql, args...)
	return err
}

// SelectValues is Select for one column.
func SelectValues[T any](ctx context.Context, db *DB, sql string, args ...any) ([]T, error) {
	rows, err := Select(ctx, db, func(value *T) []any { return []any{value} }, sql, args...)
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = *row
	}
	return values, err
}
