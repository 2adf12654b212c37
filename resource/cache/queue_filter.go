package cache

import (
	"context"
	"slices"
	"strings"

	"ketch/engine"
	"ketch/internal/store"
)

// Filter narrows a queue. Each zero field selects all.
type Filter struct {
	Process     string // an identifier
	Task        string
	Words       []string // lower case
	DueBy       store.Time
	MinPriority Priority // only above Normal
}

// IsZero reports whether the filter selects everything.
func (f Filter) IsZero() bool {
	return f.Process == "" && f.Task == "" && len(f.Words) == 0 && f.DueBy == 0 && f.MinPriority <= Normal
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// Matching returns those of the positions whose items pass the filter.
func (c *Items) Matching(ctx context.Context, positions []Position, f Filter) ([]Position, error) {
	if f.IsZero() || len(positions) == 0 {
		return positions, nil
	}
	sql, args := "SELECT id FROM work_items WHERE id IN ?", []any{Keys(positions)}
	require := func(wanted bool, condition string, arg any) {
		if wanted {
			sql, args = sql+" AND "+condition, append(args, arg)
		}
	}
	require(f.Process != "", "process = ?", f.Process)
	require(f.Task != "", "task = ?", f.Task)
	require(f.DueBy != 0, "due <= ?", f.DueBy)
	require(f.MinPriority > Normal, "priority >= ?", f.MinPriority)
	for _, word := range f.Words {
		require(true, `search LIKE ? ESCAPE '\'`, "%"+likeEscaper.Replace(word)+"%")
	}
	passed, err := store.SelectValues[engine.Key](ctx, c.db, sql, args...)
	slices.Sort(passed)
	return slices.DeleteFunc(slices.Clone(positions), func(p Position) bool {
		_, found := slices.BinarySearch(passed, p.Item)
		return !found
	}), err
}
