package engine

import (
	"slices"

	"ketch/engine/kernel"
)

// records are those of one kind that a case has in memory. A nil one is known not to exist.
type records[T any] struct {
	byID map[kernel.ID]*T
	// byOwner spares a command that closes thousands of subnets or timers a search of them all for each.
	byOwner map[kernel.ID]map[kernel.ID]*T
	ownerOf func(*T) kernel.ID // nil for a kind that is never listed
}

func newRecords[T any](ownerOf func(*T) kernel.ID) *records[T] {
	return &records[T]{map[kernel.ID]*T{}, map[kernel.ID]map[kernel.ID]*T{}, ownerOf}
}

func (r *records[T]) put(id kernel.ID, record *T) {
	r.unlist(id)
	if r.byID[id] = record; record == nil || r.ownerOf == nil {
		return
	}
	owner := r.ownerOf(record)
	if r.byOwner[owner] == nil {
		r.byOwner[owner] = map[kernel.ID]*T{}
	}
	r.byOwner[owner][id] = record
}

func (r *records[T]) forget(unwanted func(*T) bool) {
	for id, record := range r.byID {
		if unwanted(record) {
			r.unlist(id)
			delete(r.byID, id)
		}
	}
}

func (r *records[T]) unlist(id kernel.ID) {
	if r.byID[id] == nil || r.ownerOf == nil {
		return
	}
	owner := r.ownerOf(r.byID[id])
	if delete(r.byOwner[owner], id); len(r.byOwner[owner]) == 0 {
		delete(r.byOwner, owner)
	}
}

// matching returns the records that pass a test, in id order.
func matching[T any](known map[kernel.ID]*T, test func(*T) bool) []*T {
	var ids []kernel.ID
	for id, record := range known {
		if record != nil && test(record) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	found := make([]*T, len(ids))
	for i, id := range ids {
		found[i] = known[id]
	}
	return found
}
