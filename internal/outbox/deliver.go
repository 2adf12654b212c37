package outbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"gorm.io/gorm"

	"ketch/internal/fault"
	"ketch/internal/store"
)

const (
	workersPerKind = 16 // each kind has its own, so a mail server that hangs holds up only mail
	leaseMargin    = 10 * time.Second
	idlePoll       = 30 * time.Second // finds what a replica that died had leased
	outagePause    = 3 * time.Second
	errorPause     = time.Second
	longestBackoff = time.Hour
)

// ready selects the messages of a kind that no earlier one of their stream holds back.
const ready = `FROM outbox m WHERE kind = @kind AND due <= @by AND NOT EXISTS (
	SELECT 1 FROM outbox earlier WHERE earlier.stream <> '' AND earlier.stream = m.stream AND earlier.id < m.id AND earlier.due < @never)`

// Run handles messages as they fall due, until ctx ends.
func (o *Outbox) Run(ctx context.Context) {
	var wg sync.WaitGroup
	for kind := range o.handlers {
		wg.Go(func() { o.serve(ctx, kind) })
	}
	wg.Wait()
}

// Drain handles every message that is due, and those that they cause, and returns.
func (o *Outbox) Drain(ctx context.Context) error {
	for busy := true; busy; {
		busy = false
		for kind := range o.handlers {
			claimed, _, err := o.claim(ctx, kind, workersPerKind)
			if err != nil {
				return err
			}
			for _, m := range claimed {
				o.deliver(ctx, m)
				busy = true
			}
		}
	}
	return nil
}

func (o *Outbox) serve(ctx context.Context, kind Kind) {
	added, unsubscribe := o.db.Signals.Subscribe(kind.topic())
	defer unsubscribe()
	var workers sync.WaitGroup
	defer workers.Wait()
	finished, idle := make(chan struct{}, workersPerKind), workersPerKind
	for {
		claimed, next, err := o.claim(ctx, kind, idle)
		if err != nil && ctx.Err() == nil {
			slog.Error("could not read the outbox", "kind", kind, "error", err)
			next = o.clock.Now().Add(errorPause)
		}
		for _, m := range claimed {
			idle--
			workers.Go(func() {
				o.deliver(ctx, m)
				finished <- struct{}{}
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-added:
		case <-o.clock.At(next):
		case <-finished:
			idle++
		}
		for len(finished) > 0 {
			<-finished
			idle++
		}
	}
}

// claim leases up to limit messages that are due, and says when to look again.
func (o *Outbox) claim(ctx context.Context, kind Kind, limit int) (claimed []Message, next time.Time, err error) {
	now := o.clock.Now()
	next = now.Add(idlePoll)
	if limit == 0 {
		return nil, next, nil
	}
	args := map[string]any{"kind": kind, "by": store.At(next), "never": store.Never, "limit": limit}
	var earliest []store.Time
	if err := o.db.Read(ctx).Raw("SELECT due "+ready+" ORDER BY due LIMIT 1", args).Scan(&earliest).Error; err != nil || len(earliest) == 0 {
		return nil, next, err
	}
	if earliest[0] > store.At(now) {
		return nil, earliest[0].Time(), nil
	}
	args["by"], args["lease"] = store.At(now), store.At(now.Add(o.handlers[kind].Timeout+leaseMargin))
	err = o.db.Transaction(ctx, func(tx *gorm.DB) error {
		return tx.Raw("WITH picked AS MATERIALIZED (SELECT id "+ready+" ORDER BY due LIMIT @limit"+o.db.SkipLocked()+
			") UPDATE outbox SET due = @lease, attempts = attempts + 1 WHERE id IN (SELECT id FROM picked) RETURNING *", args).Scan(&claimed).Error
	})
	if err != nil {
		return nil, next, err
	}
	return claimed, now.Add(errorPause), nil
}

func (o *Outbox) deliver(ctx context.Context, m Message) {
	handler := o.handlers[m.Kind]
	failure := attempt(ctx, handler, m)
	const reschedule = "UPDATE outbox SET due = ?, attempts = ?, problem = ? WHERE id = ?"
	var err error
	switch now := o.clock.Now(); {
	case failure == nil:
		err = o.db.Exec(ctx, "DELETE FROM outbox WHERE id = ?", m.ID)
	case ctx.Err() != nil: // a shutdown is not the message's fault
		err = o.db.Exec(ctx, reschedule, store.At(now), m.Attempts-1, m.Problem, m.ID)
	case errors.Is(failure, fault.ErrUnavailable): // nor is an outage, however long
		err = o.db.Exec(ctx, reschedule, store.At(now.Add(outagePause)), m.Attempts-1, failure.Error(), m.ID)
	case fault.IsRefusal(failure) || m.Attempts >= handler.Attempts:
		slog.Warn("gave up on a message", "kind", m.Kind, "case", m.CaseID, "error", failure)
		err = o.db.Exec(ctx, reschedule, store.Never, m.Attempts, failure.Error(), m.ID)
	default:
		backoff := min(time.Second<<min(2*m.Attempts, 20), longestBackoff)
		err = o.db.Exec(ctx, reschedule, store.At(now.Add(backoff)), m.Attempts, failure.Error(), m.ID)
	}
	if err != nil {
		slog.Error("could not record an attempt, so its lease will run out", "kind", m.Kind, "error", err)
	}
}

func attempt(ctx context.Context, handler Handler, m Message) (err error) {
	ctx, cancel := context.WithTimeout(ctx, handler.Timeout)
	defer cancel()
	defer func() {
		// Handlers include other people's codelets, which must not take the server down.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it crashed: %v", cause)
		}
	}()
	return handler.Handle(ctx, m)
}
