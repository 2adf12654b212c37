package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"ketch/engine/kernel"
	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/fault"
	"ketch/internal/outbox"
)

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
	return e.launchOnce(ctx, m, callee, Actor{ID: request.LaunchedBy}, input)
}

var errSpawned = errors.New("the case has been launched already")

// launchOnce launches the case that a message asks for, unless another attempt at the message has.
func (e *Engine) launchOnce(ctx context.Context, m outbox.Message, callee SpecID, by Actor, input *dom.Node) error {
	repeated := false
	_, err := e.Launch(ctx, callee, by, input, func(tx *Tx) error {
		if repeated { // each repeat would use up a case number
			if open, err := e.outbox.Has(ctx, m); !open {
				return cmp.Or(err, errSpawned)
			}
		}
		repeated = true
		tx.Record(Entry{Kind: CaseCalledBy, Subject: CaseID(m.CaseID).String()})
		e.outbox.Settle(tx.Batch(), m)
		return nil
	})
	if errors.Is(err, errSpawned) {
		return nil
	}
	return err
}
