package cases

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/engine/model"
	"ketch/internal/store"
)

const (
	tallyInterval = 15 * time.Second
	// tallyLag leaves recent history alone: a command takes its time before it commits, so entries arrive a little out of order.
	tallyLag  = time.Minute
	tallyStep = 1000
	day       = 24 * time.Hour
)

// Throughput counts cases.
type Throughput struct{ Launched, Completed, Cancelled int }

func (t *Throughput) add(more Throughput) {
	t.Launched, t.Completed, t.Cancelled = t.Launched+more.Launched, t.Completed+more.Completed, t.Cancelled+more.Cancelled
}

type hourKey struct {
	Hour            store.Time
	SpecificationID engine.SpecID
}

type taskKey struct {
	SpecificationID engine.SpecID
	model.TaskRef
}

type dayKey struct {
	day store.Time
	taskKey
}

// effort totals completed work items. Its times are in milliseconds.
type effort struct{ Items, Waited, Worked int64 }

func (e effort) plus(more effort) effort {
	return effort{e.Items + more.Items, e.Waited + more.Waited, e.Worked + more.Worked}
}

// tally is what some milestones add up to.
type tally struct {
	cases map[hourKey]Throughput
	tasks map[dayKey]effort
}

func tallyOf(milestones []engine.Milestone) tally {
	t := tally{map[hourKey]Throughput{}, map[dayKey]effort{}}
	for _, m := range milestones {
		if m.Kind == engine.ItemCompleted {
			key := dayKey{store.At(m.At.Time().Truncate(day)), taskKey{m.SpecificationID, m.Task}}
			t.tasks[key] = t.tasks[key].plus(effort{1, m.Waited.Milliseconds(), m.Worked.Milliseconds()})
			continue
		}
		key := hourKey{store.At(m.At.Time().Truncate(time.Hour)), m.SpecificationID}
		count := t.cases[key]
		switch {
		case m.Kind == engine.CaseLaunched:
			count.Launched++
		case m.Status == kernel.CaseCompleted:
			count.Completed++
		case m.Status == kernel.CaseCancelled:
			count.Cancelled++
		}
		t.cases[key] = count
	}
	return t
}

// Run keeps the dashboard's totals up with the history until ctx ends.
func (s *Service) Run(ctx context.Context) {
	for {
		if err := s.Tally(ctx); err != nil && ctx.Err() == nil {
			slog.Error("could not total the history", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-s.clock.At(s.clock.Now().Add(tallyInterval)):
		}
	}
}

// Tally adds to the dashboard's totals the history that they lack. Commands pay
// nothing for it, and each entry is counted once however many replicas do this.
func (s *Service) Tally(ctx context.Context) error {
	for ctx.Err() == nil {
		mark, err := s.tallyMark(ctx)
		if err != nil {
			return err
		}
		milestones, err := s.engine.Milestones(ctx, mark, store.At(s.clock.Now().Add(-tallyLag)), tallyStep)
		if len(milestones) == 0 {
			return err
		}
		var b store.Batch
		last := milestones[len(milestones)-1]
		b.Guard(`INSERT INTO tally_mark AS m (id, at, entry) VALUES (1, ?, ?)
			ON CONFLICT (id) DO UPDATE SET at = excluded.at, entry = excluded.entry WHERE m.entry = ?`, last.At, last.ID, mark.ID)
		tallyOf(milestones).write(&b)
		if err := s.db.Commit(ctx, &b); err != nil && !errors.Is(err, store.ErrStale) {
			return err
		}
	}
	return ctx.Err()
}

func (s *Service) tallyMark(ctx context.Context) (mark engine.Milestone, err error) {
	err = s.db.Read(ctx).Raw("SELECT coalesce(max(at), 0), coalesce(max(entry), 0) FROM tally_mark").Row().Scan(&mark.At, &mark.ID)
	return mark, err
}

func (t tally) write(b *store.Batch) {
	var cases, tasks []store.Row
	for key, count := range t.cases {
		cases = append(cases, store.Row{key.Hour, key.SpecificationID, count.Launched, count.Completed, count.Cancelled})
	}
	for key, total := range t.tasks {
		tasks = append(tasks, store.Row{key.day, key.SpecificationID, key.Net, key.Task, total.Items, total.Waited, total.Worked})
	}
	b.Upsert("case_tallies AS t (hour, specification_id, launched, completed, cancelled)", cases, `ON CONFLICT (hour, specification_id) DO UPDATE
		SET launched = t.launched + excluded.launched, completed = t.completed + excluded.completed, cancelled = t.cancelled + excluded.cancelled`)
	b.Upsert("task_tallies AS t (day, specification_id, net, task, items, waited, worked)", tasks, `ON CONFLICT (day, specification_id, net, task) DO UPDATE
		SET items = t.items + excluded.items, waited = t.waited + excluded.waited, worked = t.worked + excluded.worked`)
}
