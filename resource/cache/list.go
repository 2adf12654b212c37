package cache

import (
	"database/sql/driver"
	"encoding/json"
	"slices"
)

// List is a short list kept in one column.
type List[T comparable] []T

// With returns a list that also has value.
func (l List[T]) With(value T) List[T] {
	if slices.Contains(l, value) {
		return l
	}
	return append(slices.Clip(l), value)
}

// JSON returns the stored form; "" for an empty list.
func (l List[T]) JSON() string {
	if len(l) == 0 {
		return ""
	}
	text, _ := json.Marshal(l) // the elements are strings, or structs of strings
	return string(text)
}

// Value implements driver.Valuer.
func (l List[T]) Value() (driver.Value, error) { return l.JSON(), nil }

// Scan implements sql.Scanner. A damaged list reads as empty, so that resync can still see its item.
func (l *List[T]) Scan(stored any) error {
	if text, _ := stored.(string); text == "" || json.Unmarshal([]byte(text), l) != nil {
		*l = nil
	}
	return nil
}
