package cases

import (
	"cmp"
	"context"
	"slices"
	"time"

	"ketch/engine"
	"ketch/engine/model"
	"ketch/resource"
	"ketch/resource/cache"
	"ketch/resource/org"
)

// SampleSize is how many live items, or deadlines, a picture of the present is drawn from.
const SampleSize = 1000

// Backlog is who holds the live work, and which of it is late.
type Backlog struct {
	People []Load
	// PeopleSampled tells that People counts only the items of the newest cases.
	PeopleSampled bool
	Late          []TaskCount
	LateItems     int
	// LateSampled tells that Late counts only the items of the latest deadlines.
	LateSampled bool
}

// Load is what one person holds. Started includes suspended items.
type Load struct {
	Person             org.ID
	Name               string
	Allocated, Started int
}

// TaskCount is a number of work items of one task.
type TaskCount struct {
	Place
	Items int
}

func (s *Service) backlog(ctx context.Context, p Period) (b Backlog, err error) {
	if b.People, b.PeopleSampled, err = s.loads(ctx, p); err != nil {
		return b, err
	}
	runs, sampled, err := s.engine.LateRuns(ctx, SampleSize)
	if err != nil {
		return b, err
	}
	b.LateSampled = sampled
	late := map[taskKey]int{}
	for _, run := range runs {
		if p.covers(run.Specification) {
			late[taskKey{run.Specification, run.Task}]++
			b.LateItems++
		}
	}
	for _, key := range largest(late, func(n int) int64 { return int64(n) }, compareTasks) {
		place, err := s.place(ctx, key.SpecificationID, key.TaskRef)
		if err != nil {
			return b, err
		}
		b.Late = append(b.Late, TaskCount{place, late[key]})
	}
	return b, nil
}

func (s *Service) loads(ctx context.Context, p Period) (people []Load, sampled bool, err error) {
	var rows []struct {
		SpecificationID engine.SpecID
		Holder          org.ID
		Status          cache.Status
		Items           int
	}
	err = s.db.Read(ctx).Raw(`SELECT specification_id, holder, status, count(*) AS items
		FROM (SELECT specification_id, holder, status FROM work_items ORDER BY id DESC LIMIT ?) newest
		GROUP BY specification_id, holder, status`, SampleSize+1).Scan(&rows).Error
	if err != nil {
		return nil, false, err
	}
	loads, seen := map[org.ID]Load{}, 0
	for _, row := range rows {
		if seen += row.Items; !row.Status.Held() || !p.covers(row.SpecificationID) {
			continue
		}
		load := loads[row.Holder]
		if row.Status == cache.Allocated {
			load.Allocated += row.Items
		} else {
			load.Started += row.Items
		}
		loads[row.Holder] = load
	}
	busiest := largest(loads, func(l Load) int64 { return int64(l.Allocated + l.Started) }, cmp.Compare)
	names, err := s.namesOf(ctx, slices.Clone(busiest))
	for _, id := range busiest {
		people = append(people, Load{id, names[id], loads[id].Allocated, loads[id].Started})
	}
	return people, seen > SampleSize, err
}

// Waiting is the work that waits in one task of a version.
type Waiting struct {
	Items, Late      int
	Average, Longest time.Duration // since they were enabled
}

// Waiting returns what waits in each task of a version, and whether that counts only the newest SampleSize items.
func (s *Service) Waiting(ctx context.Context, by org.Actor, id engine.SpecID) (tasks map[model.TaskRef]Waiting, sampled bool, err error) {
	if err := resource.RequireCaseManager(by, "see the work that waits in a process"); err != nil {
		return nil, false, err
	}
	runs, err := s.engine.WaitingRuns(ctx, id, SampleSize+1)
	now := s.clock.Now()
	tasks = map[model.TaskRef]Waiting{}
	for _, run := range runs[:min(len(runs), SampleSize)] {
		w, age := tasks[run.Task], now.Sub(run.EnabledAt)
		w.Items++
		w.Average, w.Longest = w.Average+(age-w.Average)/time.Duration(w.Items), max(w.Longest, age)
		if !run.Due.IsZero() && run.Due.Before(now) {
			w.Late++
		}
		tasks[run.Task] = w
	}
	return tasks, len(runs) > SampleSize, err
}
