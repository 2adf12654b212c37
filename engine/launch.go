package engine

import (
	"context"
	"encoding/json"

	"ketch/engine/kernel"
	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/fault"
	"ketch/internal/outbox"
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

const spawnKind outbox.Kind = "spawn"

// spawnRequest asks for the case of an asynchronous subflow, which outlives its caller.
type spawnRequest struct {
	Process    model.Key `json:"process"`
	Input      string    `json:"input"`
	LaunchedBy string    `json:"launchedBy"`
}

func (tx *Tx) queueSpawn(event kernel.Event) {
	request, _ := json.Marshal(spawnRequest{event.Process, event.Text, tx.state.LaunchedBy}) // strings cannot fail
	tx.engine.outbox.Add(&tx.batch, outbox.Message{Kind: spawnKind, CaseID: int64(tx.state.ID), Payload: string(request)})
}

func (e *Engine) spawn(ctx context.Context, m outbox.Message) error {
	var request spawnRequest
	if err := json.Unmarshal([]byte(m.Payload), &request); err != nil {
		return err
	}
	var callee SpecID
	err := e.db.Read(ctx).Raw("SELECT id FROM specifications WHERE identifier = ? AND version = ? AND unloaded_at = 0",
		request.Process.Identifier, request.Process.Version).Scan(&callee).Error
	if err != nil {
		return err
	}
	if callee == 0 {
		return fault.Conflict("the subflow %s, version %s, is not loaded", request.Process.URI, request.Process.Version)
	}
	var input *dom.Node
	if request.Input != "" {
		if input, err = dom.Parse(request.Input); err != nil {
			return err
		}
	}
	_, err = e.Launch(ctx, callee, Actor{ID: request.LaunchedBy}, input, func(tx *Tx) error {
		tx.Record(Entry{Kind: CaseCalledBy, Subject: CaseID(m.CaseID).String()})
		e.outbox.Settle(tx.Batch(), m)
		return nil
	})
	return err
}
