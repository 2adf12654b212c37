// Package xstime reads, writes and adds the durations, dates and times of XML
// Schema. It knows no clock and no calendar of working days.
package xstime

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"ketch/internal/fault"
)

// The longest duration is about a billion years, so no sum of two overflows.
const (
	MaxMonths  = 12 * maxYear
	MaxSeconds = 366 * secondsPerDay * maxYear
)

// ErrOutOfRange is in the error for a value that is well formed but too large.
var ErrOutOfRange = errors.New("out of range")

const (
	secondsPerDay = 24 * 60 * 60
	xmlSpace      = " \t\r\n"
)

// Duration is an xs:duration: a number of months, which have no fixed length,
// and an exact span. No two of its fields have opposite signs.
type Duration struct {
	Months  int64
	Seconds int64
	Nanos   int64 // less than a second
}

var durationSyntax = regexp.MustCompile(`^(-?)P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.(\d+))?S)?)?$`)

// ParseDuration reads an xs:duration, such as P1Y2M3DT4H5M6.5S.
func ParseDuration(s string) (Duration, error) {
	text := strings.Trim(s, xmlSpace)
	match := durationSyntax.FindStringSubmatch(text)
	if match == nil || strings.HasSuffix(text, "P") || strings.HasSuffix(text, "T") {
		return Duration{}, fault.Invalid("%.60q is not a duration; write one like P3D (3 days) or PT1H30M (90 minutes)", s)
	}
	months, monthsFit := total(match[2:4], []int64{12, 1}, MaxMonths)
	seconds, secondsFit := total(match[4:8], []int64{secondsPerDay, 3600, 60, 1}, MaxSeconds)
	if !monthsFit || !secondsFit {
		return Duration{}, fault.Invalid("the duration %.60q is %w; the most is about a billion years", s, ErrOutOfRange)
	}
	d := Duration{months, seconds, parseNanos(match[8])}
	if match[1] == "-" {
		return d.Negated(), nil
	}
	return d, nil
}

func total(counts []string, units []int64, limit int64) (sum int64, fits bool) {
	for i, digits := range counts {
		count, err := strconv.ParseInt("0"+digits, 10, 64)
		if err != nil || count > (limit-sum)/units[i] {
			return 0, false
		}
		sum += count * units[i]
	}
	return sum, true
}

// parseNanos reads the digits after a decimal point, dropping any past the ninth.
func parseNanos(digits string) int64 {
	nanos, _ := strconv.ParseInt((digits + "000000000")[:9], 10, 64)
	return nanos
}

func formatNanos(nanos int64) string {
	return strings.TrimRight(strings.TrimRight(fmt.Sprintf(".%09d", nanos), "0"), ".")
}

// Span returns the exact duration of seconds plus nanos, which may have any size and sign.
func Span(seconds, nanos int64) Duration {
	seconds, nanos = seconds+nanos/1e9, nanos%1e9
	switch {
	case seconds > 0 && nanos < 0:
		seconds, nanos = seconds-1, nanos+1e9
	case seconds < 0 && nanos > 0:
		seconds, nanos = seconds+1, nanos-1e9
	}
	return Duration{Seconds: seconds, Nanos: nanos}
}

// Negative reports whether d leads into the past.
func (d Duration) Negative() bool { return d.Months < 0 || d.Seconds < 0 || d.Nanos < 0 }

// Negated returns d with the other sign.
func (d Duration) Negated() Duration { return Duration{-d.Months, -d.Seconds, -d.Nanos} }

// AddTo returns t plus d. Months come first, in t's zone, and a day that the
// new month lacks becomes its last. A day is then always 24 hours.
func (d Duration) AddTo(t time.Time) time.Time {
	if d.Months != 0 {
		year, month, day := t.Date()
		month += time.Month(d.Months)
		t = time.Date(year, month, min(day, daysIn(year, month)), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), t.Location())
	}
	return time.Unix(t.Unix()+d.Seconds, int64(t.Nanosecond())+d.Nanos).In(t.Location())
}

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// String returns the canonical form, in which PT36H is P1DT12H.
func (d Duration) String() string {
	switch {
	case d == Duration{}:
		return "PT0S"
	case d.Negative():
		return "-" + d.Negated().String()
	}
	date := field(d.Months/12, "Y") + field(d.Months%12, "M") + field(d.Seconds/secondsPerDay, "D")
	clock := field(d.Seconds/3600%24, "H") + field(d.Seconds/60%60, "M")
	if d.Seconds%60 != 0 || d.Nanos != 0 {
		clock += strconv.FormatInt(d.Seconds%60, 10) + formatNanos(d.Nanos) + "S"
	}
	return strings.TrimSuffix("P"+date+"T"+clock, "T")
}

func field(count int64, unit string) string {
	if count == 0 {
		return ""
	}
	return strconv.FormatInt(count, 10) + unit
}
