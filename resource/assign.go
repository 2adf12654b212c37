package resource

import (
	"context"
	"slices"

	"ketch/engine"
	"ketch/internal/fault"
	"ketch/resource/cache"
	"ketch/resource/org"
)

// Offer is an administrator's offer of an item, wherever it is, to some people
// and roles. If it was unoffered and its task allocates by itself, the allocator picks among them.
func (s *Service) Offer(ctx context.Context, by org.Actor, key engine.Key, people, roles []org.ID) error {
	return s.act(ctx, by, key, OpAssign, func(t *turn, j *job) error {
		addressed, err := t.readdressed(j, &offer{named: people, rule: org.Rule{Roles: roles}})
		if err != nil {
			return err
		}
		if addressed == nil {
			return fault.Invalid("the offer would reach nobody: choose people who are not away and not excluded by four-eyes")
		}
		wasUnoffered, why := j.Status == cache.Unoffered, by.Name()+" offered it"
		if err := t.reoffer(j, addressed, why); err != nil || !wasUnoffered || !j.plan.SystemAllocates {
			return err
		}
		offerees, err := t.offerees(ctx, j.Item, t.c.Now())
		if err != nil {
			return err
		}
		return t.offerOrAllocate(j, offerees, why)
	})
}

// readdressed returns a copy of an item with another offer; nil if that would reach nobody.
func (t *turn) readdressed(j *job, o *offer) (*Item, error) {
	addressed := &job{new(*j.Item), j.task, j.plan}
	addressed.Declined = nil
	if err := t.address(addressed, o); err != nil {
		return nil, err
	}
	if stranded, err := t.reachesNobody(t.ctx, addressed.Item); stranded || err != nil {
		return nil, err
	}
	return addressed.Item, nil
}

// reoffer gives an item the offer of its readdressed copy, taking it from any holder.
func (t *turn) reoffer(j *job, addressed *Item, why string) error {
	if j.Status.Held() {
		t.record(j, ItemTakenBack, j.Holder, why)
	}
	if err := t.takeBack(j, why); err != nil {
		return err
	}
	j.Audience, j.Named, j.Declined = addressed.Audience, addressed.Named, nil
	j.Status, j.Waiting, j.Reason = cache.Offered, false, why
	t.recordOffer(j, why)
	return nil
}

// Allocate is an administrator's allocation of an item, wherever it is. Of several people, the task's allocator picks one.
func (s *Service) Allocate(ctx context.Context, by org.Actor, key engine.Key, people ...org.ID) error {
	return s.act(ctx, by, key, OpAssign, func(t *turn, j *job) error {
		chosen, err := t.pickForAdministrator(j, people)
		if err != nil {
			return err
		}
		if j.Status.Held() && j.Holder == chosen {
			return nil
		}
		wasHeld := j.Status.Held()
		if err := t.transfer(j, chosen, ItemAllocated, by.Name()+" allocated it"); err != nil {
			return err
		}
		if j.Draft = (cache.Draft{Revision: j.Draft.Revision}); wasHeld || !j.plan.SystemStarts {
			return nil
		}
		return t.startForHolder(j)
	})
}

// pickForAdministrator lets one person pass whatever their work limit: the administrator meant them.
func (t *turn) pickForAdministrator(j *job, people []org.ID) (org.ID, error) {
	if len(people) == 1 {
		return people[0], nil
	}
	chosen, err := t.pick(j, slices.DeleteFunc(slices.Clone(people), func(id org.ID) bool { return slices.Contains(j.Separated, id) }))
	if err == nil && chosen == "" {
		err = fault.Invalid("choose at least one person who has room and is not excluded by four-eyes")
	}
	return chosen, err
}

// StartFor is an administrator's start of an item, wherever it is, for someone. Any draft goes with it.
// For an automated item, such as one whose codelet has failed, it is the way to do it by hand.
func (s *Service) StartFor(ctx context.Context, by org.Actor, key engine.Key, person org.ID) error {
	return s.act(ctx, by, key, OpAssign, func(t *turn, j *job) error { return t.startFor(j, person) })
}

// Reassign moves an item to someone and leaves it as far along as it was: a started one stays started, with its draft.
func (s *Service) Reassign(ctx context.Context, by org.Actor, key engine.Key, person org.ID) error {
	return s.act(ctx, by, key, OpAssign, func(t *turn, j *job) error {
		if j.Status == cache.Started || j.Status == cache.Suspended {
			return t.startFor(j, person)
		}
		return t.transfer(j, person, ItemAllocated, by.Name()+" reassigned it")
	})
}

func (t *turn) startFor(j *job, person org.ID) error {
	if j.Status != cache.Allocated || j.Holder != person {
		if err := t.transfer(j, person, ItemAllocated, t.by.Name()+" assigned it"); err != nil {
			return err
		}
	}
	return t.start(j)
}

// Redistribute takes an item from wherever it is and applies its task's rules again, as when a custom service gives it up.
func (s *Service) Redistribute(ctx context.Context, by org.Actor, key engine.Key) error {
	return s.act(ctx, by, key, OpAssign, func(t *turn, j *job) error {
		j.Declined = nil
		return t.redistribute(j, by.Name()+" had it distributed again")
	})
}

// HandToService takes an item off all queues, for another program to do.
func (s *Service) HandToService(ctx context.Context, by org.Actor, key engine.Key, service string) error {
	return s.act(ctx, by, key, OpAssign, func(t *turn, j *job) error {
		why := "it was handed to " + service
		t.record(j, ItemTakenBack, j.Holder, why)
		err := t.takeBack(j, why)
		j.Status, j.Waiting, j.Reason = cache.External, false, why
		return err
	})
}
