package engine

import (
	"context"

	"ketch/internal/store"
)

// launchSkew is how many cases may overtake one between the taking of its number and of its time.
const launchSkew = 200

// LaunchedBetween returns numbers that enclose every case launched from one
// time until just before another, and few others. If there is none, one of them is 0.
func (e *Engine) LaunchedBetween(ctx context.Context, from, until store.Time) (first, last CaseID, err error) {
	const within = "SELECT id FROM cases WHERE launched_at >= @from AND launched_at < @until ORDER BY launched_at"
	err = e.db.Read(ctx).Raw(`SELECT (SELECT coalesce(min(id), 0) FROM (`+within+` LIMIT @skew) earliest),
		(SELECT coalesce(max(id), 0) FROM (`+within+` DESC LIMIT @skew) latest)`,
		map[string]any{"from": from, "until": until, "skew": launchSkew}).Row().Scan(&first, &last)
	return first, last, err
}

// CountCases counts the cases of a version, or with 0 of all, that have one of some statuses. It stops at limit.
func (e *Engine) CountCases(ctx context.Context, filter CaseFilter, limit int) (count int, err error) {
	matching := e.db.Read(ctx).Table("cases").Select("1").Where(&Case{SpecificationID: filter.Specification}).
		Where("status IN ?", filter.Statuses).Limit(limit)
	err = e.db.Read(ctx).Raw("SELECT count(*) FROM (?) matching", matching).Scan(&count).Error
	return count, err
}

// SmallVariables returns the XML of those root variables of some cases that take up to size bytes, by case and name.
func (e *Engine) SmallVariables(ctx context.Context, ids []CaseID, size int) (map[CaseID]map[string]string, error) {
	scopes := make([]Key, len(ids))
	variables := make(map[CaseID]map[string]string, len(ids))
	for i, id := range ids {
		scopes[i], _ = id.Keys()
		variables[id] = map[string]string{}
	}
	var rows []struct {
		Scope     Key
		Name, XML string
	}
	err := e.db.Read(ctx).Raw("SELECT scope, name, xml FROM variables WHERE scope IN ? AND octet_length(xml) <= ?", scopes, size).Scan(&rows).Error
	for _, row := range rows {
		variables[row.Scope.Case()][row.Name] = row.XML
	}
	return variables, err
}
