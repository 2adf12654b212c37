package resource

import (
	"context"

	"ketch/engine"
	"ketch/internal/fault"
	"ketch/resource/cache"
	"ketch/resource/org"
)

// Deallocate gives an item back, to be distributed again. In YAWL it is not offered to the giver again.
func (s *Service) Deallocate(ctx context.Context, by org.Actor, key engine.Key) error {
	return s.act(ctx, by, key, OpDeallocate, func(t *turn, j *job) error {
		if !j.plan.OffersAgain {
			j.Declined = j.Declined.With(j.Holder)
		}
		t.giver = j.Holder
		t.record(j, ItemDeallocated, j.Holder, "")
		if err := t.releaseCase(j.Holder); err != nil {
			return err
		}
		if err := t.takeBack(j, "you released it"); err != nil {
			return err
		}
		t.c.ActAs(engine.Actor{})
		return t.distribute(j)
	})
}

// Delegate passes an allocated item to a subordinate or, from an administrator, to anyone.
func (s *Service) Delegate(ctx context.Context, by org.Actor, key engine.Key, to org.ID) error {
	return s.act(ctx, by, key, OpDelegate, func(t *turn, j *job) error {
		if err := t.mayPassTo(j, to); err != nil {
			return err
		}
		return t.transfer(j, to, ItemDelegated, by.Name()+" delegated it")
	})
}

// Reallocate passes a started item on as Delegate does, with its draft or without.
func (s *Service) Reallocate(ctx context.Context, by org.Actor, key engine.Key, to org.ID, withDraft bool) error {
	op, why := OpReallocate, by.Name()+" handed it over with its draft"
	if !withDraft {
		op, why = OpReallocateStateless, by.Name()+" handed it over afresh"
	}
	return s.act(ctx, by, key, op, func(t *turn, j *job) error {
		if err := t.mayPassTo(j, to); err != nil {
			return err
		}
		if err := t.transfer(j, to, ItemReallocated, why); err != nil {
			return err
		}
		if !withDraft {
			j.Draft = cache.Draft{Revision: j.Draft.Revision}
		}
		return t.start(j)
	})
}

func (t *turn) mayPassTo(j *job, to org.ID) error {
	if to == j.Holder {
		return fault.Invalid("%s already has %s", t.nameOf(t.ctx, to), j.task.Name)
	}
	if !t.by.Admin {
		if below, err := t.org.IsSubordinate(t.ctx, to, j.Holder); err != nil {
			return err
		} else if !below {
			return fault.Forbidden("work can be passed only to someone who reports to its holder")
		}
	}
	return t.hasRoom(to)
}

// transfer moves an item, with its draft, from whoever has it straight to another.
// It is not given back in between, so deadlines that count from its acceptance run on.
func (t *turn) transfer(j *job, to org.ID, kind engine.EntryKind, why string) (err error) {
	if j.Status == cache.Automated {
		t.stopAutomated(j)
	}
	var alternatives []*job
	if j.Holder != to {
		t.keepDraft(j, why)
		j.Draft.Revision++
		if alternatives, err = t.freeChoice(j, why); err != nil {
			return err
		}
	}
	if err := t.vacate(j); err != nil {
		return err
	}
	if err := t.resumeInEngine(j); err != nil {
		return err
	}
	if err := t.reread(j); err != nil {
		return err
	}
	if err := t.releaseCase(j.Holder); err != nil {
		return err
	}
	err = t.hand(j, to, kind, why)
	for _, other := range alternatives {
		if err == nil {
			err = t.distribute(other)
		}
	}
	return err
}

// Suspend sets a started item aside. Its timers run on.
func (s *Service) Suspend(ctx context.Context, by org.Actor, key engine.Key) error {
	return s.act(ctx, by, key, OpSuspend, func(t *turn, j *job) error {
		t.record(j, ItemSuspended, "", "")
		return t.c.SuspendItem(key)
	})
}

// Resume undoes Suspend.
func (s *Service) Resume(ctx context.Context, by org.Actor, key engine.Key) error {
	return s.act(ctx, by, key, OpResume, func(t *turn, j *job) error {
		t.record(j, ItemResumed, "", "")
		return t.c.ResumeItem(key)
	})
}
