package cases

import (
	"context"
	"strings"

	"ketch/engine"
)

const (
	// nearRows is how many rows are read one by one before the index is asked.
	nearRows = 1000
	// rareRows is how few rows a word must be in for them to be read one by one too.
	rareRows = 500
)

// withWords lists the keys of up to limit net instances below a key that have
// all the terms, the newest first. A term that ends in * is the beginning of a word.
//
// Both indexes take time for each row that has a word, so they are slowest for
// common words. Those fill a page from the nearest rows, without the index.
func (s *Service) withWords(ctx context.Context, terms []string, below engine.Key, limit int) ([]engine.Key, error) {
	var floor engine.Key
	err := s.db.Read(ctx).Raw("SELECT id FROM case_words WHERE id < ? ORDER BY id DESC LIMIT 1 OFFSET ?", below, max(nearRows, 2*limit)).Scan(&floor).Error
	if err != nil {
		return nil, err
	}
	near, err := s.readForWords(ctx, terms, limit, "id >= ? AND id < ?", floor, below)
	if err != nil || len(near) == limit || floor == 0 {
		return near, err
	}
	lookUp := s.lookUpInSQLite
	if s.db.IsPostgres() {
		lookUp = s.lookUpInPostgres
	}
	far, err := lookUp(ctx, terms, floor, limit-len(near))
	return append(near, far...), err
}

// readForWords tests some rows for the terms, which hold none of LIKE's special characters.
func (s *Service) readForWords(ctx context.Context, terms []string, limit int, rows string, args ...any) (keys []engine.Key, err error) {
	query := s.db.Read(ctx).Table("case_words").Where(rows, args...)
	for _, term := range terms {
		query = query.Where("' ' || words || ' ' LIKE ?", "% "+strings.Replace(term, "*", "%", 1)+" %")
	}
	err = query.Order("id DESC").Limit(limit).Pluck("id", &keys).Error
	return keys, err
}

func (s *Service) lookUpInPostgres(ctx context.Context, terms []string, below engine.Key, limit int) (keys []engine.Key, err error) {
	// Without the fence, the planner would read the table in order, in the hope of filling the page soon.
	err = s.db.Read(ctx).Raw(`WITH found AS MATERIALIZED (SELECT id FROM case_words WHERE vector @@ CAST(CAST(? AS TEXT) AS TSQUERY))
		SELECT id FROM found WHERE id < ? ORDER BY id DESC LIMIT ?`,
		strings.ReplaceAll(strings.Join(terms, " & "), "*", ":*"), below, limit).Scan(&keys).Error
	return keys, err
}

// lookUpInSQLite starts from a rare term if there is one, because the index would pass over every row of the others.
func (s *Service) lookUpInSQLite(ctx context.Context, terms []string, below engine.Key, limit int) (keys []engine.Key, err error) {
	const newest = "SELECT docid FROM case_words_index WHERE words MATCH ? AND docid <= ? ORDER BY docid DESC LIMIT ?"
	for _, term := range terms {
		var rows []engine.Key
		if err := s.db.Read(ctx).Raw(newest, term, below-1, rareRows).Scan(&rows).Error; err != nil {
			return nil, err
		}
		if len(rows) < rareRows {
			return s.readForWords(ctx, terms, limit, "id IN ?", rows)
		}
	}
	err = s.db.Read(ctx).Raw(newest, strings.Join(terms, " "), below-1, limit).Scan(&keys).Error
	return keys, err
}
