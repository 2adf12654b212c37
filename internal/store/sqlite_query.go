package store

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// adapt passes each list as one JSON array. It also hides the value of a limit
// from the planner, which would otherwise prepare the statement anew for each run.
func (*sqliteBackend) adapt(query Statement) Statement {
	bound := Statement{SQL: strings.ReplaceAll(query.SQL, "LIMIT ?", "LIMIT +?"), Args: query.Args}
	if !strings.Contains(bound.SQL, inList) {
		return bound
	}
	bound.SQL = strings.ReplaceAll(bound.SQL, inList, " IN (SELECT value FROM json_each(?))")
	bound.Args = slices.Clone(query.Args)
	for i, arg := range bound.Args {
		if list := reflect.ValueOf(arg); list.Kind() == reflect.Slice && list.Type().Elem().Kind() != reflect.Uint8 {
			bound.Args[i] = jsonArray(list)
		}
	}
	return bound
}

// jsonArray writes numbers and strings as they are stored, whatever JSON their own types have.
func jsonArray(list reflect.Value) string {
	values := make([]any, list.Len())
	for i := range values {
		if value := list.Index(i); value.CanInt() {
			values[i] = value.Int()
		} else {
			values[i] = value.String()
		}
	}
	text, _ := json.Marshal(values) // cannot fail for numbers and strings
	return string(text)
}
