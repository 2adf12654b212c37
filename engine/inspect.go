package engine

import (
	"context"
	"slices"

	"ketch/engine/kernel"
)

// LastWrites returns the last write of each of some variables, in each net instance, among the reach entries before one.
func (e *Engine) LastWrites(ctx context.Context, before Key, names []string, reach int) (entries []Entry, err error) {
	first, _ := before.Case().Keys()
	err = e.db.Read(ctx).Raw(`SELECT * FROM history WHERE id IN (SELECT max(id) FROM history
		WHERE id >= ? AND id < ? AND kind = ? AND subject IN ? GROUP BY item, subject)`,
		max(first, before-Key(reach)), before, VariableWritten, names).Scan(&entries).Error
	return entries, err
}

// Trail lists, in order, the last tasks of one net that finished in a case, up to limit.
func (e *Engine) Trail(ctx context.Context, id CaseID, net string, limit int) (tasks []string, err error) {
	first, last := id.Keys()
	err = e.db.Read(ctx).Raw("SELECT task FROM history WHERE id BETWEEN ? AND ? AND net = ? AND kind || '' IN ? ORDER BY id DESC LIMIT ?",
		first, last, net, []EntryKind{TaskPassed, ItemCompleted, ItemSkipped, ItemExpired}, limit).Scan(&tasks).Error
	slices.Reverse(tasks)
	return tasks, err
}

// SpecificationsOf returns the version that each of some cases runs.
func (e *Engine) SpecificationsOf(ctx context.Context, ids []CaseID) (map[CaseID]SpecID, error) {
	versions := make(map[CaseID]SpecID, len(ids))
	if len(ids) == 0 {
		return versions, nil
	}
	cases, err := e.Cases(ctx, CaseFilter{IDs: ids}, len(ids))
	for _, c := range cases {
		versions[c.ID] = c.SpecificationID
	}
	return versions, err
}

// OpenNets lists the root net instance and those that live runs wait for, parents first.
func (tx *Tx) OpenNets() ([]*kernel.NetInstance, error) {
	runs, err := tx.LiveRuns()
	if err != nil {
		return nil, err
	}
	ids := []kernel.ID{kernel.Root}
	for _, run := range runs {
		if run.Subnet != 0 {
			ids = append(ids, run.Subnet)
		}
	}
	for chunk := range slices.Chunk(ids, 500) { // one query, and not one for each
		keys := make([]Key, len(chunk))
		for i, id := range chunk {
			keys[i] = tx.state.ID.Key(id)
		}
		if err := load(tx.reader(), tx.state.nets, "net_instances WHERE id IN ?", keys); err != nil {
			return nil, err
		}
	}
	nets := make([]*kernel.NetInstance, len(ids))
	for i, id := range ids {
		if nets[i], err = tx.Net(tx.state.ID.Key(id)); err != nil {
			return nil, err
		}
	}
	return nets, nil
}
