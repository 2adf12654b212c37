package resource

import (
	"context"
	"errors"
	"maps"
	"slices"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/resource/cache"
	"ketch/resource/org"
)

// isSound reports whether who has an item fits what the engine says of it.
// What cannot be found out counts as unsound, so that the repair meets the error and reports it.
func (s *Service) isSound(ctx context.Context, item *Item) bool {
	if item.Status.Held() != (item.Holder != "") || !slices.Contains(anyStatus, item.Status) {
		return false
	}
	switch item.Status {
	case cache.Automated:
		j := &job{Item: item}
		var err error
		if _, j.task, err = s.caches.Task(ctx, item.Key()); err != nil || !j.task.Work.Automated {
			return false
		}
		queued, err := s.outbox.HasItem(ctx, automatedKind, int64(item.ID.Case()), int64(item.ID))
		return err == nil && (queued || j.isDelayed())
	case cache.Started, cache.Suspended:
		if item.Status != heldStatus(item.Facts) {
			return false
		}
	}
	stranded, err := s.isStranded(ctx, item)
	return err == nil && !stranded
}

// repair makes the cache of one case agree with the engine, and leaves alone what already does.
func (t *turn) repair() (repairs []Repair, err error) {
	runs, runsErr := t.c.LiveRuns()
	stored, storedErr := t.caches.Items.OfCases(t.ctx, cache.Whole, t.caseID, t.caseID)
	entries, entriesErr := t.caches.Items.EntriesOfCases(t.ctx, t.caseID, t.caseID)
	if err := errors.Join(runsErr, storedErr, entriesErr); err != nil {
		return nil, err
	}
	live := map[engine.Key]*kernel.Run{}
	for _, run := range runs {
		if run.IsItem() {
			live[t.caseID.Key(run.ID)] = run
		}
	}
	// The facts come first, since distributing one item can look at the others.
	for _, item := range stored {
		if t.track(item); live[item.ID] == nil {
			t.changes[item.ID].After = nil
			t.c.Batch().Exec("DELETE FROM secondary_holds WHERE item_id = ?", item.ID)
			repairs = append(repairs, Repair{item.ID, item.Task, Removed})
		} else {
			t.changes[item.ID].After.Facts = t.factsOf(live[item.ID])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(live)) {
		did, err := t.repairItem(live[key], entries[key])
		if err != nil {
			return nil, err
		}
		if did != "" {
			repairs = append(repairs, Repair{key, live[key].Task.Task, did})
			t.c.Record(engine.Entry{Kind: ItemRepaired, Item: key, TaskRef: live[key].Task, Text: string(did)})
		}
	}
	for key := range entries {
		if t.changes[key] == nil {
			t.changes[key] = &cache.Change{}
			repairs = append(repairs, Repair{Item: key, Did: Removed})
		}
	}
	for key, change := range t.changes {
		change.Stored = new(entries[key])
	}
	return repairs, nil
}

func (t *turn) repairItem(run *kernel.Run, entries []cache.Entry) (RepairKind, error) {
	change := t.changes[t.caseID.Key(run.ID)]
	if change == nil {
		j, err := t.add(run)
		if err != nil {
			return "", err
		}
		return Added, t.restore(j)
	}
	j, err := t.describe(change.After)
	if err != nil {
		return "", err
	}
	if !t.isSound(t.ctx, j.Item) {
		return Corrected, t.correct(j)
	}
	if change.Before.Facts != j.Facts || !change.Before.HasEntries(entries) {
		return Corrected, nil
	}
	return "", nil
}

func (t *turn) correct(j *job) error {
	if stranded, err := t.isStranded(t.ctx, j.Item); err != nil {
		return err
	} else if stranded && j.Status == cache.Offered && j.Holder == "" {
		return t.distribute(j)
	}
	j.Status, j.Holder = t.firstStatus(j), ""
	return t.restore(j)
}

// restore gives an item back to whoever the history says has it, and otherwise treats it as new.
func (t *turn) restore(j *job) error {
	moves, err := t.engine.History(t.ctx, t.caseID, engine.HistoryFilter{Item: j.ID, NewestFirst: true, Kinds: []engine.EntryKind{
		ItemAllocated, ItemDelegated, ItemReallocated, ItemDeallocated, ItemTakenBack,
	}}, 1)
	if err != nil {
		return err
	}
	if len(moves) == 0 || moves[0].Kind == ItemDeallocated || moves[0].Kind == ItemTakenBack {
		return t.dispatch(j)
	}
	j.Holder, j.AllocatedAt, j.Reason, j.Waiting = org.ID(moves[0].Subject), moves[0].At, moves[0].Text, false
	j.Status = heldStatus(j.Facts)
	if err := t.separate(j); err != nil {
		return err
	}
	return t.redistributeIfStranded(j)
}
