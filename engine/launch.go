package engine

import (
	"context"

	"ketch/engine/kernel"
	"ketch/internal/dom"
	"ketch/internal/store"
)

// Launch starts a case with an input document, which may be nil. If more is
// not nil, it runs within the same command, as work does in Command.
func (e *Engine) Launch(ctx context.Context, spec SpecID, by Actor, input *dom.Node, more func(*Tx) error) (CaseID, error) {
	var id CaseID
	err := retryStale(0, func() error {
		if id != 0 {
			// Being unloaded meanwhile is the one way for the launch itself to go stale.
			if _, err := e.LoadedSpecification(ctx, spec); err != nil {
				return err
			}
		}
		next, err := e.db.NextID(ctx, "cases")
		if err != nil {
			return err
		}
		id = CaseID(next)
		defer e.locks.lock(id)()
		state := newCaseState(Case{ID: id, SpecificationID: spec, LaunchedBy: by.ID, LaunchedAt: store.At(e.clock.Now())})
		return e.transact(ctx, state, by, func(tx *Tx) error {
			err := tx.step(func(s *kernel.Step) error { return s.Launch(input.Clone()) })
			if tx.annotate(CaseLaunched, 0, input.String(), err); err != nil || more == nil {
				return err
			}
			return more(tx)
		})
	})
	if err != nil {
		return 0, err
	}
	return id, nil
}
