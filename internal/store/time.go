package store

import (
	"math"
	"time"
)

// Time is an instant as both databases keep it: milliseconds since 1970, with 0 for none.
type Time int64

// Never sorts after every instant.
const Never Time = math.MaxInt64

// At converts an instant for storage.
func At(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// DueAt is At for a due time, where having none sorts last.
func DueAt(t time.Time) Time {
	if t.IsZero() {
		return Never
	}
	return Time(t.UnixMilli())
}

// Time returns the instant in UTC; the zero time for none and for Never.
func (t Time) Time() time.Time {
	if t == 0 || t == Never {
		return time.Time{}
	}
	return time.UnixMilli(int64(t)).UTC()
}
