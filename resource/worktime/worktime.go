// Package worktime counts time on a calendar of working hours, weekdays and holidays.
package worktime

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	_ "time/tzdata" // the binary needs no other file

	"ketch/internal/fault"
)

// Calendar says when people work.
type Calendar struct {
	Zone     string         `json:"zone"`  // an IANA name; empty for UTC
	Opens    string         `json:"opens"` // such as 09:00
	Closes   string         `json:"closes"`
	Weekdays []time.Weekday `json:"weekdays"`
	Holidays []string       `json:"holidays,omitempty"` // such as 2027-12-25
}

// Default is Monday to Friday, 9:00 to 17:00, in UTC.
func Default() Calendar {
	return Calendar{Opens: "09:00", Closes: "17:00", Weekdays: []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}}
}

// Schedule is a checked calendar.
type Schedule struct {
	calendar      Calendar
	zone          *time.Location
	opens, closes time.Time
}

// Compile checks a calendar.
func (c Calendar) Compile() (*Schedule, error) {
	zone, err := time.LoadLocation(c.Zone)
	if err != nil {
		return nil, fault.Invalid("%q is not a time zone; write one such as Europe/Berlin", c.Zone)
	}
	opens, opensErr := time.Parse("15:04", c.Opens)
	closes, closesErr := time.Parse("15:04", c.Closes)
	if opensErr != nil || closesErr != nil || closes.Sub(opens) < time.Hour {
		return nil, fault.Invalid("the working day must run for an hour or more, such as from 09:00 to 17:00, not from %q to %q", c.Opens, c.Closes)
	}
	if len(c.Weekdays) == 0 || slices.Min(c.Weekdays) < time.Sunday || slices.Max(c.Weekdays) > time.Saturday {
		return nil, fault.Invalid("choose at least one working day of the week")
	}
	for _, holiday := range c.Holidays {
		if _, err := time.Parse(time.DateOnly, holiday); err != nil {
			return nil, fault.Invalid("the holiday %q is not a date such as 2027-12-25", holiday)
		}
	}
	return &Schedule{c, zone, opens, closes}, nil
}

// IsWorkday reports whether people work on the day that t falls on.
func (s *Schedule) IsWorkday(t time.Time) bool {
	t = t.In(s.zone)
	return slices.Contains(s.calendar.Weekdays, t.Weekday()) && !slices.Contains(s.calendar.Holidays, t.Format(time.DateOnly))
}

// Add returns the instant that lies a span after t. Working time that runs out
// as a day closes ends as the next one opens.
func (s *Schedule) Add(t time.Time, span Span) time.Time {
	if !span.Working {
		return t.In(s.zone).AddDate(0, 0, span.Days+7*span.Weeks).Add(span.Rest).UTC()
	}
	left := time.Duration(span.Days+span.Weeks*len(s.calendar.Weekdays))*s.closes.Sub(s.opens) + span.Rest
	for day := t.In(s.zone); ; day = s.on(day, s.opens).AddDate(0, 0, 1) {
		from, until := s.on(day, s.opens), s.on(day, s.closes)
		if t.After(from) {
			from = t
		}
		if !s.IsWorkday(day) || !from.Before(until) {
			continue
		}
		if left < until.Sub(from) {
			return from.Add(left).UTC()
		}
		left -= until.Sub(from)
	}
}

func (s *Schedule) on(day, clock time.Time) time.Time {
	return time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), 0, 0, s.zone)
}

// Span is a length of time as an administrator writes it.
type Span struct {
	Weeks, Days int
	Rest        time.Duration
	Working     bool // only working time counts
}

var (
	spanPart    = regexp.MustCompile(`(\d{1,4})\s*(working |work |business )?\s*(weeks?|w|days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)\b`)
	spanFillers = regexp.MustCompile(`^(\s|,|and)*$`)
	spanUnits   = map[byte]time.Duration{'h': time.Hour, 'm': time.Minute, 's': time.Second}
)

// ParseSpan reads text such as "2 working days" or "1 hour and 30 minutes".
func ParseSpan(text string) (span Span, err error) {
	lower := strings.ToLower(text)
	for _, part := range spanPart.FindAllStringSubmatch(lower, -1) {
		count, _ := strconv.Atoi(part[1]) // the pattern allows only digits
		span.Working = span.Working || part[2] != ""
		switch unit := part[3][0]; unit {
		case 'w':
			span.Weeks += count
		case 'd':
			span.Days += count
		default:
			span.Rest += time.Duration(count) * spanUnits[unit]
		}
	}
	if span == (Span{Working: span.Working}) || !spanFillers.MatchString(spanPart.ReplaceAllString(lower, "")) {
		return Span{}, fault.Invalid(`%q is not a length of time such as "4 hours" or "2 working days"`, text)
	}
	const longestDays = 10 * 365
	if len(text) > 100 || 7*span.Weeks+span.Days > longestDays {
		return Span{}, fault.Limit("%.100q is longer than ten years, or than 100 characters", text)
	}
	return span, nil
}
