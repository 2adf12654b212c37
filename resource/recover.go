package resource

import (
	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/internal/fault"
	"ketch/resource/cache"
	"ketch/resource/org"
)

// Recovering is a Case of a remote engine, where a call can succeed although its command was never committed.
type Recovering interface {
	// Recovered reports whether an item was started or completed by such a call,
	// who gave its command, and to whom that had given the item.
	Recovered(engine.Key) (by, holder org.ID, recovered bool)
}

// resumeLost does what the lost command would have done after its call.
func (t *turn) resumeLost(j *job, run *kernel.Run) error {
	c, can := t.c.(Recovering)
	if !can {
		return nil
	}
	by, holder, recovered := c.Recovered(j.ID)
	switch {
	case !recovered:
		return nil
	case !run.Status.Live() && j.Status.Held():
		defer func(present org.Actor) { t.by = present }(t.by)
		t.by = org.Actor{Participant: &org.Participant{ID: by}}
		return t.finish(j, run.Status == kernel.Skipped)
	case !run.Status.Live():
		return nil
	}
	j.Facts = t.factsOf(run)
	if holder != "" && (j.Status == cache.Offered || j.Status == cache.Unoffered) {
		// Refused, it stays on offer.
		if err := t.hand(j, holder, ItemAllocated, "it was being started for them"); err != nil && !fault.IsRefusal(err) {
			return err
		}
	}
	if j.Status != cache.Allocated {
		return nil
	}
	return t.startForHolder(j)
}
