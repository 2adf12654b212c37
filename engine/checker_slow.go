package engine

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const (
	// patience is how long the checker waits for one case. A command may compute for MaxCommandTime.
	patience = 250 * time.Millisecond
	// mostLeftBehind bounds the commands that pile up when it is the database that is slow.
	mostLeftBehind = 64
)

// slowCases lets the checker go on without a case that runs away.
type slowCases struct {
	engine *Engine
	checks sync.WaitGroup

	mu       sync.Mutex
	underWay map[CaseID]bool
}

// check checks the owners of one case, unless an earlier check of it is still under way.
func (s *slowCases) check(ctx context.Context, owners []Key) error {
	id := owners[0].Case()
	s.mu.Lock()
	busy, crowded := s.underWay[id], len(s.underWay) >= checkWorkers+mostLeftBehind
	s.underWay[id] = true
	s.mu.Unlock()
	if busy {
		return nil
	}
	result, abandoned := make(chan error), make(chan struct{})
	s.checks.Go(func() {
		_, err := s.engine.checkOwners(ctx, owners)
		s.mu.Lock()
		delete(s.underWay, id)
		s.mu.Unlock()
		select {
		case result <- err:
		case <-abandoned:
			if err == nil {
				s.engine.alarm.ringBy(0) // for its timers that were passed over meanwhile
			} else if ctx.Err() == nil {
				slog.Error("could not check every deadline", "error", err)
			}
		}
	})
	if crowded {
		return <-result
	}
	select {
	case err := <-result:
		return err
	case <-time.After(patience): // it measures work, so it is the machine's time
		close(abandoned)
		return nil
	}
}
