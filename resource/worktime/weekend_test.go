package worktime_test

import (
	"testing"
	"time"

	"ketch/resource/worktime"
)

// Berlin's clocks go forward on Sunday 28 March 2027, and back on Sunday 31 October.
func TestWorkingTimePassesOverWeekendsAndChangesOfClock(t *testing.T) {
	calendar := worktime.Default()
	calendar.Zone = "Europe/Berlin"
	schedule, err := calendar.Compile()
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ from, span, want string }{
		{"2027-03-05T16:00:00+01:00", "2 working hours", "2027-03-08T10:00:00+01:00"},
		{"2027-03-08T09:00:00+01:00", "1 working day", "2027-03-09T09:00:00+01:00"},
		{"2027-03-26T16:00:00+01:00", "2 working hours", "2027-03-29T10:00:00+02:00"},
		{"2027-03-26T09:00:00+01:00", "1 working day", "2027-03-29T09:00:00+02:00"},
		{"2027-10-29T16:00:00+02:00", "2 working hours", "2027-11-01T10:00:00+01:00"},
	} {
		from, _ := time.Parse(time.RFC3339, test.from)
		want, _ := time.Parse(time.RFC3339, test.want)
		span, err := worktime.ParseSpan(test.span)
		if got := schedule.Add(from, span); err != nil || !got.Equal(want) {
			t.Errorf("%s after %s: got %v, %v; want %s", test.span, test.from, got, err, test.want)
		}
	}
}
