//go:build conformance

package xpdl_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"ketch/engine"
	"ketch/internal/sharedtest"
	"ketch/internal/store"
	"ketch/internal/store/storetest"
)

// sharkTimelines are the runs of Shark's deadline examples, with Shark's known faults put right.
var sharkTimelines = []struct {
	process, run string
	moments      []moment
	log          string // the activities that have a line in logmsg at the end
}{
	{"simple_sync_deadline", "A", []moment{{100, "check", "| do_something"}}, ""},
	{"simple_sync_deadline", "B and F", []moment{
		{10, "accept do_something", "| do_something*"},
		{25, "check", "| do_something*"},
		{26, "check", "do_something:expired timeout | see_log"},
		{27, "complete do_something", "!was ended by its deadline SYNC_EXCEPTION"},
	}, "timeout"},
	{"simple_sync_deadline", "C", []moment{
		{10, "accept do_something", "| do_something*"},
		{40, "complete do_something", "do_something do_something_else | see_log"},
		{41, "check", "| see_log"},
	}, "do_something do_something_else"},
	{"simple_sync_deadline", "D", []moment{
		{10, "accept do_something", "| do_something*"},
		{20, "reject do_something", "| do_something"},
		{60, "check", "| do_something"},
		{70, "accept do_something", "| do_something*"},
		{80, "check", "| do_something*"},
		{86, "check", "do_something:expired timeout | see_log"},
	}, "timeout"},
	{"simple_sync_deadline", "E", []moment{
		{10, "accept do_something", "| do_something*"},
		{12, "suspend", "case:suspended | do_something*"},
		{30, "check", "| do_something*"},
		{40, "resume", "case:running | do_something*"},
		{41, "check", "do_something:expired timeout | see_log"},
	}, "timeout"},

	{"simple_async_and_sync_deadline", "A", []moment{
		{16, "check", "async_timeout | do_something"},
		{20, "accept do_something", "| do_something*"},
		{45, "check", "| do_something*"},
		{51, "check", "do_something:expired sync_timeout | see_log"},
	}, "async_timeout sync_timeout"},
	{"simple_async_and_sync_deadline", "B", []moment{
		{16, "check", "async_timeout | do_something"},
		{20, "accept do_something", "| do_something*"},
		{25, "complete do_something", "do_something do_something_else | see_log"},
	}, "async_timeout do_something do_something_else"},
	{"simple_async_and_sync_deadline", "C", []moment{
		{1, "accept do_something", "| do_something*"},
		{40, "check", "async_timeout do_something:expired sync_timeout | see_log"},
	}, "async_timeout sync_timeout"},
	{"simple_async_and_sync_deadline", "D", []moment{
		{16, "check", "async_timeout | do_something"},
		{17, "check", "| do_something"},
		{18, "check", "| do_something"},
	}, "async_timeout"},

	{"several_async_and_one_sync_deadline", "A", []moment{
		{5, "accept do_something", "| do_something*"},
		{16, "check", "async_timeout1 | do_something*"},
		{31, "check", "async_timeout2 | do_something*"},
		{66, "check", "do_something:expired sync_timeout | see_log"},
	}, "async_timeout1 async_timeout2 sync_timeout"},
	{"several_async_and_one_sync_deadline", "B", []moment{
		{31, "check", "async_timeout1 async_timeout2 | do_something"},
		{1000, "check", "| do_something"},
	}, "async_timeout1 async_timeout2"},
	{"several_async_and_one_sync_deadline", "C", []moment{
		{5, "accept do_something", "| do_something*"},
		{70, "check", "async_timeout1 async_timeout2 do_something:expired sync_timeout | see_log"},
	}, "async_timeout1 async_timeout2 sync_timeout"},

	{"block_sync_deadline", "A", []moment{
		{0, "", "| do_something_block* do_something1"},
		{10, "complete do_something1", "do_something1 | do_something_block* do_something2"},
		{61, "check", "do_something2:expired timeout | see_log"},
	}, "do_something1 timeout"},
	{"block_sync_deadline", "B", []moment{
		{10, "complete do_something1", "do_something1 | do_something_block* do_something2"},
		{20, "complete do_something2", "do_something2 | do_something_block* do_something3"},
		{30, "complete do_something3", "do_something3 do_something_block | see_log"},
		{61, "check", "| see_log"},
	}, "do_something1 do_something2 do_something3"},

	{"subflow_sync_deadline", "A", []moment{
		{0, "", "| do_something_subflow_1* do_something1"},
		{10, "complete do_something1", "do_something1 | do_something_subflow_1* do_something2"},
		{61, "check do_something2", "| do_something_subflow_1* do_something2"},
		{62, "check", "do_something2:expired timeout | see_log"},
	}, "timeout"},
	{"subflow_sync_deadline", "B", []moment{
		{10, "complete do_something1", "do_something1 | do_something_subflow_1* do_something2"},
		{20, "complete do_something2", "do_something2 | do_something_subflow_1* do_something3"},
		{30, "complete do_something3", "do_something3 do_something_subflow_1 | do_something_subflow2* do_something1"},
		{149, "check", "| do_something_subflow2* do_something1"},
		{151, "check", "do_something1:expired timeout | see_log"},
	}, "do_something1 do_something2 do_something3 timeout"},
	{"subflow_sync_deadline", "C", []moment{
		{10, "complete do_something1", "do_something1 | do_something_subflow_1* do_something2"},
		{20, "complete do_something2", "do_something2 | do_something_subflow_1* do_something3"},
		{30, "complete do_something3", "do_something3 do_something_subflow_1 | do_something_subflow2* do_something1"},
		{40, "complete do_something1", "do_something1 | do_something_subflow2* do_something2"},
		{50, "complete do_something2", "do_something2 | do_something_subflow2* do_something3"},
		{60, "complete do_something3", "do_something3 do_something_subflow2 | see_log"},
		{1000, "check", "| see_log"},
	}, "do_something1 do_something2 do_something3 do_something1 do_something2 do_something3"},

	{"do_something", "A", []moment{
		{1000, "check", "| do_something1"},
		{1001, "complete do_something1", "do_something1 | do_something2"},
		{1002, "complete do_something2", "do_something2 | do_something3"},
		{1003, "complete do_something3", "do_something3 case:completed |"},
	}, "do_something1 do_something2 do_something3"},
}

var logLine = regexp.MustCompile(`(?m)^Activity for definition (\S+) is executed at \w{3} \w{3} \d\d \d\d:\d\d:\d\d \S+ 2027 - `)

func TestConformanceTimelines(t *testing.T) {
	file := string(sharedtest.Read(t, "xpdl", "classic1999__shark", "deadlineexamples.xpdl"))
	for mode, options := range map[string]engine.Options{"stored": {}, "reevaluate": {Reevaluate: true}} {
		t.Run(mode, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db *store.DB) {
				s := newServer(t, db, options)
				s.upload(file)
				for _, timeline := range sharkTimelines {
					t.Run(fmt.Sprint(timeline.process, " ", timeline.run), func(t *testing.T) {
						s.t = t
						p := s.play(timeline.process, timeline.moments)
						var logged []string
						for _, line := range logLine.FindAllStringSubmatch(p.data(p.id).Child("logmsg").Text(), -1) {
							logged = append(logged, line[1])
						}
						if got := strings.Join(logged, " "); got != timeline.log {
							t.Errorf("logmsg has lines of %q, want %q", got, timeline.log)
						}
						if p.runs["see_log"] != nil {
							p.follow(moment{0, "finish see_log", "see_log print_log case:completed |"})
						}
					})
				}
			})
		})
	}
}

func TestConformanceTenThousandRaces(t *testing.T) { raceTimersAndSignals(t, 10_000) }
