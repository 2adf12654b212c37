package xpdl_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/internal/clock"
	"ketch/internal/dom"
	"ketch/internal/outbox"
	"ketch/internal/store"
	"ketch/internal/store/storetest"
)

func onEachDatabase(b *testing.B, benchmark func(*testing.B, *store.DB)) {
	for _, kind := range storetest.Kinds {
		b.Run(kind.Name, func(b *testing.B) { benchmark(b, storetest.Open(b, kind.New(b))) })
	}
}

// BenchmarkIdleCheck checks when nothing is due. All but one of the pending
// deadlines are copies of the first one's row, which is all that such a check can read.
func BenchmarkIdleCheck(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, db *store.DB) {
		s := newServer(b, db, engine.Options{})
		s.upload(contest)
		first, last := s.launch("p").Keys()
		stored := 1
		for _, pending := range []int{1_000, 1_000_000} {
			err := db.Exec(b.Context(), fmt.Sprintf(`WITH RECURSIVE copies (n) AS (SELECT CAST(%d AS BIGINT) UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < %d)
				INSERT INTO timers (id, owner, status, due, scripted, state)
				SELECT id + n * %d, owner + n * %[3]d, status, due + n, scripted, state FROM timers, copies WHERE id <= %d`, stored, pending, last-first+2, last))
			if err != nil {
				b.Fatal(err)
			}
			stored = pending
			b.Run(fmt.Sprint(pending), func(b *testing.B) {
				for b.Loop() {
					if fired := must(s.CheckDeadlines(b.Context()))(b); len(fired) > 0 {
						b.Fatal("a deadline fired")
					}
				}
			})
		}
	})
}

// BenchmarkLateness lets 100 deadlines a second fall due on the real clock, and
// measures from each one's limit until its firing is durable.
func BenchmarkLateness(b *testing.B) {
	const deadlines, interval = 1000, 10 * time.Millisecond
	onEachDatabase(b, func(b *testing.B, db *store.DB) {
		s := newServer(b, db, engine.Options{})
		s.Engine = engine.New(db, clock.System{}, outbox.New(db, clock.System{}), engine.Options{})
		fired := make(chan time.Duration, deadlines)
		s.Observe(func(tx *engine.Tx) error {
			for _, event := range tx.Events() {
				if event.Kind == kernel.DeadlineFired {
					tx.Batch().After(func() { fired <- time.Since(event.Timer.Due) })
				}
			}
			return nil
		})
		s.upload(single(field("due", "DATETIME", ""), activity("a", deadline("SYNCHR", "due", "X")), activity("b"), flow("a", "b", "EXCEPTION")))
		ctx, stop := context.WithCancel(b.Context())
		stopped := make(chan struct{})
		go func() { s.RunChecker(ctx); close(stopped) }()
		defer func() { stop(); <-stopped }()
		var lateness []time.Duration
		for b.Loop() {
			start := time.Now().Add(3 * time.Second)
			inParallel(b, deadlines, func(i int) error {
				due := dom.NewLeaf("due", start.Add(time.Duration(i)*interval).Format(time.RFC3339Nano))
				_, err := s.Launch(ctx, s.processes["p"], engine.Actor{}, dom.NewElement("data", due), nil)
				return err
			})
			for range deadlines {
				lateness = append(lateness, <-fired)
			}
		}
		slices.Sort(lateness)
		b.ReportMetric(lateness[len(lateness)/2].Seconds()*1000, "p50-ms")
		b.ReportMetric(lateness[len(lateness)*99/100].Seconds()*1000, "p99-ms")
	})
}

// BenchmarkActivityInstances starts and completes a work item that declares no variable or timer.
func BenchmarkActivityInstances(b *testing.B) {
	for _, policy := range []kernel.InstancePolicy{kernel.InstancesAuto, kernel.InstancesAlways} {
		b.Run(string(policy), func(b *testing.B) {
			onEachDatabase(b, func(b *testing.B, db *store.DB) {
				s := newServer(b, db, engine.Options{Instances: policy})
				s.upload(single(activity("a"), flow("a", "a")))
				id := s.launch("p")
				for b.Loop() {
					item := id.Key(s.liveRuns(id)[0].ID)
					for _, command := range []func(*engine.Tx) error{
						func(tx *engine.Tx) error { return tx.Start(item) },
						func(tx *engine.Tx) error { return tx.Complete(item, nil) },
					} {
						if err := s.command(id, command); err != nil {
							b.Fatal(err)
						}
					}
				}
			})
		})
	}
}
