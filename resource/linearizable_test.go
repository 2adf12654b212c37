package resource_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/internal/fault"
	"ketch/internal/store"
	"ketch/internal/store/storetest"
	"ketch/resource"
	"ketch/resource/cache"
	"ketch/resource/org"
)

// itemState is all that matters of one item, which is the only one of its case.
type itemState struct {
	status cache.Status
	holder org.ID
	ended  string // what ended it
}

type itemCall struct {
	op  string
	key engine.Key
	who org.ID
}

// apply is the sequential specification. An answer is "ok", "refused", or what had ended the item.
func (s itemState) apply(call itemCall) (itemState, string) {
	mine := s.holder == call.who
	switch {
	case s.ended != "" && (call.op == "cancel" || call.op == "expire"):
		return s, "refused"
	case s.ended != "":
		return s, s.ended
	case call.op == "accept" && s.status == cache.Offered, call.op == "reassign" && s.status != cache.Started:
		return itemState{status: cache.Allocated, holder: call.who}, "ok"
	case call.op == "start" && (s.status == cache.Offered || mine && s.status == cache.Allocated), call.op == "reassign":
		return itemState{status: cache.Started, holder: call.who}, "ok"
	case call.op == "complete" && mine && s.status == cache.Started:
		return itemState{ended: "completion"}, "ok"
	case call.op == "cancel":
		return itemState{ended: "cancellation"}, "ok"
	case call.op == "expire":
		return itemState{ended: "deadline"}, "ok"
	}
	return s, "refused"
}

var itemModel = porcupine.Model{
	Init: func() any { return itemState{status: cache.Offered} },
	Step: func(state, call, answer any) (bool, any) {
		next, want := state.(itemState).apply(call.(itemCall))
		return answer == want, next
	},
}

func (s *site) answer(call itemCall, by org.Actor) string {
	var err error
	switch call.op {
	case "accept":
		err = s.Accept(s.ctx, by, call.key)
	case "start":
		err = s.tryStart(by, call.key)
	case "complete":
		err = s.Complete(s.ctx, by, call.key, nil, resource.AnyRevision)
	case "reassign":
		err = s.Reassign(s.ctx, s.admin, call.key, by.ID)
	case "cancel":
		err = s.engine.Engine.Command(s.ctx, call.key.Case(), engine.Actor{}, (*engine.Tx).Cancel)
	case "expire":
		var fired []engine.Deadline
		if fired, err = s.engine.CheckCases(s.ctx, call.key.Case()); err == nil && len(fired) == 0 {
			return "refused"
		}
	}
	if closed, ended := errors.AsType[*kernel.ClosedError](err); ended {
		return closed.Won()
	} else if fault.IsRefusal(err) {
		return "refused"
	} else if err != nil {
		return err.Error()
	}
	return "ok"
}

func TestConcurrentOperationsOnAnItemAreLinearizable(t *testing.T) {
	ops := []string{"accept", "accept", "start", "start", "start", "complete", "complete", "complete", "complete", "reassign", "reassign", "cancel", "expire"}
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		s := siteOn(t, db)
		replica := *s // shares no lock and no cache with s
		replica.restart()
		timed := s.clerkTask("A")
		timed.Timer = "PT1S"
		spec := s.process(timed)
		for round := range uint64(60) {
			key := s.item(s.launch(spec), "A").ID
			s.clock.Advance(time.Second)
			var moment atomic.Int64
			histories := make([][]porcupine.Operation, 4)
			var clients sync.WaitGroup
			for i := range histories {
				clients.Go(func() {
					random, on, by := rand.New(rand.NewPCG(round, uint64(i))), []*site{s, &replica}[i/2], []org.Actor{s.ann, s.bob}[i%2]
					for range 3 {
						call, began := itemCall{ops[random.IntN(len(ops))], key, by.ID}, moment.Add(1)
						answer := on.answer(call, by)
						histories[i] = append(histories[i], porcupine.Operation{ClientId: i, Input: call, Call: began, Output: answer, Return: moment.Add(1)})
					}
				})
			}
			if clients.Wait(); !porcupine.CheckOperations(itemModel, slices.Concat(histories...)) {
				t.Fatalf("round %d has no order that explains it:\n%+v", round, histories)
			}
		}
		s.wantResync(0, 0, 0)
	})
}
