package cases_test

import (
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ketch/engine/model"
	"ketch/resource"
	"ketch/resource/cases"
)

func TestDashboardIsTheSameBeforeAndAfterItsTotalsCatchUp(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		ctx := t.Context()
		s.Must(s.Work.Configure(ctx, s.Admin, s.spec, func(settings *resource.Settings) { settings.Policies["B"] = resource.Policy{RemindAfter: "1 hour"} }))
		done, slow := s.launch(s.ann, "x"), s.launch(s.ann, "x")
		s.Advance(time.Hour)
		s.do(s.bob, done, "x")
		s.do(s.bob, done, "x")
		s.Advance(2 * time.Hour)
		s.take(s.bob, slow)
		s.Advance(4 * time.Hour) // to 16:00 UTC, which is the next day in Tokyo
		s.complete(s.bob, slow, "x")
		s.take(s.cal, slow)
		s.Must(s.Cases.Cancel(ctx, s.Admin, s.launch(s.ann, "x")))
		s.Advance(2 * time.Hour)

		tokyo := time.FixedZone("Tokyo", 9*60*60)
		place := func(task string) cases.Place {
			return cases.Place{Specification: s.spec, Task: model.TaskRef{Net: "Net", Task: task}, Process: "Expenses", TaskName: task}
		}
		want := &cases.Dashboard{
			Days: []cases.Day{
				{time.Date(2030, 3, 4, 0, 0, 0, 0, tokyo), cases.Throughput{Launched: 2, Completed: 1}},
				{time.Date(2030, 3, 5, 0, 0, 0, 0, tokyo), cases.Throughput{Launched: 1, Cancelled: 1}},
			},
			Total: cases.Throughput{Launched: 3, Completed: 1, Cancelled: 1},
			Tasks: []cases.TaskTimes{{place("A"), 2, 2 * time.Hour, 2 * time.Hour}, {place("B"), 1, 0, 0}},
			Open:  1,
			Backlog: cases.Backlog{
				People: []cases.Load{{Person: s.cal.ID, Name: "cal Example", Started: 1}},
				Late:   []cases.TaskCount{{place("B"), 1}}, LateItems: 1,
			},
		}
		for _, when := range []string{"before", "after"} {
			got, err := s.Cases.Dashboard(ctx, s.Admin, cases.Period{Days: 2, Zone: tokyo, Specification: s.spec})
			if s.Must(err); !cmp.Equal(want, got) {
				t.Errorf("%s: %s", when, cmp.Diff(want, got))
			}
			var replicas sync.WaitGroup
			for range 3 {
				replicas.Go(func() { refused(t, "tally", s.Cases.Tally(ctx), nil) })
			}
			replicas.Wait()
		}
		other, err := s.Cases.Dashboard(ctx, s.Admin, cases.Period{Days: 2, Zone: tokyo, Specification: s.spec + 1})
		if s.Must(err); other.Total != (cases.Throughput{}) || other.Tasks != nil || other.People != nil || other.Late != nil {
			t.Errorf("another version has %+v", other)
		}
	})
}

func TestWaitingTimeByTask(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.Must(s.Cases.Suspend(t.Context(), s.Admin, s.launch(s.ann, "x")))
		s.Advance(2 * time.Hour)
		s.launch(s.ann, "x")
		s.do(s.bob, s.launch(s.ann, "x"), "x")
		s.Advance(time.Hour)
		got, sampled, err := s.Cases.Waiting(t.Context(), s.Admin, s.spec)
		s.Must(err)
		want := map[model.TaskRef]cases.Waiting{
			{Net: "Net", Task: "A"}: {Items: 2, Average: 2 * time.Hour, Longest: 3 * time.Hour},
			{Net: "Net", Task: "B"}: {Items: 1, Average: time.Hour, Longest: time.Hour},
		}
		if diff := cmp.Diff(want, got); diff != "" || sampled {
			t.Errorf("sampled is %t; %s", sampled, diff)
		}
	})
}
