package cases

import (
	"cmp"
	"context"
	"slices"
	"time"

	"ketch/engine"
	"ketch/engine/model"
	"ketch/internal/fault"
	"ketch/internal/store"
	"ketch/resource"
	"ketch/resource/org"
)

const (
	longestPeriod = 92 // days
	chartRows     = 12
)

// Period is the last days that a dashboard covers, today included, for one version or with 0 for all.
type Period struct {
	Days          int
	Zone          *time.Location
	Specification engine.SpecID
}

func (p Period) covers(version engine.SpecID) bool {
	return cmp.Or(p.Specification, version) == version
}

// Dashboard is how work has flowed in a period, and how it stands now.
type Dashboard struct {
	Days  []Day
	Total Throughput
	// Tasks are those whose items took longest on average, waiting and working.
	Tasks []TaskTimes
	// CountedUntil is set while the totals lag behind the history.
	CountedUntil time.Time
	Open         int // cases, up to resource.CountLimit
	Backlog
}

// Day is the throughput of one day.
type Day struct {
	Date time.Time
	Throughput
}

// TaskTimes is how long the completed items of a task took on average, before and after they were started.
type TaskTimes struct {
	Place
	Items            int
	Waiting, Working time.Duration
}

// Dashboard reads stored totals and bounded samples, so its cost does not follow the history or the backlog.
func (s *Service) Dashboard(ctx context.Context, by org.Actor, p Period) (d *Dashboard, err error) {
	if err := resource.RequireCaseManager(by, "see the dashboard"); err != nil {
		return nil, err
	}
	if p.Days < 1 || p.Days > longestPeriod {
		return nil, fault.Invalid("the period must be from 1 to %d days", longestPeriod)
	}
	for stale := true; stale; {
		if d, stale, err = s.flow(ctx, p); err != nil {
			return nil, err
		}
	}
	open := engine.CaseFilter{Specification: p.Specification, Statuses: engine.OpenStatuses}
	if d.Open, err = s.engine.CountCases(ctx, open, resource.CountLimit); err != nil {
		return nil, err
	}
	d.Backlog, err = s.backlog(ctx, p)
	return d, err
}

// flow adds the latest history to the stored totals. It is stale if those moved on meanwhile, and so counted some twice.
func (s *Service) flow(ctx context.Context, p Period) (d *Dashboard, stale bool, err error) {
	mark, err := s.tallyMark(ctx)
	if err != nil {
		return nil, false, err
	}
	latest, err := s.engine.LatestMilestones(ctx, mark, tallyStep, s.untallied)
	if err != nil {
		return nil, false, err
	}
	d = &Dashboard{}
	if len(latest) == tallyStep {
		d.CountedUntil = latest[tallyStep-1].At.Time()
	}
	year, month, today := s.clock.Now().In(p.Zone).Date()
	for ago := p.Days - 1; ago >= 0; ago-- {
		d.Days = append(d.Days, Day{Date: time.Date(year, month, today-ago, 0, 0, 0, 0, p.Zone)})
	}
	recent := tallyOf(latest)
	if err := s.countDays(ctx, d, p, recent); err != nil {
		return nil, false, err
	}
	if d.Tasks, err = s.taskTimes(ctx, p, store.At(d.Days[0].Date.Truncate(day)), recent); err != nil {
		return nil, false, err
	}
	after, err := s.tallyMark(ctx)
	return d, after != mark, err
}

func (s *Service) countDays(ctx context.Context, d *Dashboard, p Period, recent tally) error {
	type hour struct {
		Hour store.Time
		Throughput
	}
	var hours []hour
	err := s.db.Read(ctx).Raw(`SELECT hour, sum(launched) AS launched, sum(completed) AS completed, sum(cancelled) AS cancelled
		FROM case_tallies WHERE hour >= ? AND CAST(? AS BIGINT) IN (0, specification_id) GROUP BY hour`, store.At(d.Days[0].Date), p.Specification).Scan(&hours).Error
	for key, count := range recent.cases {
		if p.covers(key.SpecificationID) {
			hours = append(hours, hour{key.Hour, count})
		}
	}
	for _, h := range hours {
		after, _ := slices.BinarySearchFunc(d.Days, h.Hour+1, func(d Day, t store.Time) int { return cmp.Compare(store.At(d.Date), t) })
		if after > 0 {
			d.Days[after-1].add(h.Throughput)
			d.Total.add(h.Throughput)
		}
	}
	return err
}

func (s *Service) taskTimes(ctx context.Context, p Period, from store.Time, recent tally) (times []TaskTimes, err error) {
	var rows []struct {
		SpecificationID       engine.SpecID
		Net, Task             string
		Items, Waited, Worked int64
	}
	err = s.db.Read(ctx).Raw(`SELECT specification_id, net, task, sum(items) AS items, sum(waited) AS waited, sum(worked) AS worked
		FROM task_tallies WHERE day >= ? AND CAST(? AS BIGINT) IN (0, specification_id) GROUP BY specification_id, net, task`, from, p.Specification).Scan(&rows).Error
	if err != nil {
		return nil, err
	}
	totals := map[taskKey]effort{}
	for _, r := range rows {
		totals[taskKey{r.SpecificationID, model.TaskRef{Net: r.Net, Task: r.Task}}] = effort{r.Items, r.Waited, r.Worked}
	}
	for key, more := range recent.tasks {
		if key.day >= from && p.covers(key.SpecificationID) {
			totals[key.taskKey] = totals[key.taskKey].plus(more)
		}
	}
	for _, key := range largest(totals, func(e effort) int64 { return (e.Waited + e.Worked) / e.Items }, compareTasks) {
		place, err := s.place(ctx, key.SpecificationID, key.TaskRef)
		if err != nil {
			return nil, err
		}
		total := totals[key]
		mean := func(ms int64) time.Duration { return time.Duration(ms/total.Items) * time.Millisecond }
		times = append(times, TaskTimes{place, int(total.Items), mean(total.Waited), mean(total.Worked)})
	}
	return times, nil
}

func compareTasks(a, b taskKey) int {
	return cmp.Or(cmp.Compare(a.SpecificationID, b.SpecificationID), cmp.Compare(a.Net, b.Net), cmp.Compare(a.Task, b.Task))
}

// largest returns the keys that a chart has room for, by falling size.
func largest[K comparable, V any](all map[K]V, size func(V) int64, tie func(a, b K) int) (keys []K) {
	for key := range all {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b K) int { return cmp.Or(cmp.Compare(size(all[b]), size(all[a])), tie(a, b)) })
	return keys[:min(len(keys), chartRows)]
}
