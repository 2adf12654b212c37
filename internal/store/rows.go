package store

import "gorm.io/gorm"

// ScanRows runs a query and reads each row into the targets of a new T. It is
// for queries on hot paths, where GORM's matching of columns by name costs more than the query.
func ScanRows[T any](query *gorm.DB, targets func(*T) []any) ([]*T, error) {
	rows, err := query.Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []*T
	for rows.Next() {
		row := new(T)
		if err := rows.Scan(targets(row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
