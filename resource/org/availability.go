package org

import (
	"context"
	"slices"
	"time"

	"ketch/internal/store"
)

// hour holds the calendar entries that touch one hour, so that a question about now needs no SQL.
type hour struct {
	byResource   map[ID][]calendarRow
	bySubstitute map[ID][]calendarRow
	assets       map[ID]bool // read only if an entry is for all people or all assets
}

func (d *Directory) hour(ctx context.Context, at time.Time) (*hour, error) {
	start := at.Truncate(time.Hour)
	return d.cache.Load().hours.Load(store.At(start), func() (*hour, error) {
		db := d.shared(ctx)
		var rows []calendarRow
		err := db.Raw("SELECT * FROM calendar_entries WHERE ends > ? AND starts < ?", store.At(start), store.At(start.Add(time.Hour))).Scan(&rows).Error
		if err != nil {
			return nil, err
		}
		h := &hour{map[ID][]calendarRow{}, map[ID][]calendarRow{}, map[ID]bool{}}
		for _, row := range rows {
			h.byResource[row.ResourceID] = append(h.byResource[row.ResourceID], row)
			if row.SubstituteID != "" {
				h.bySubstitute[row.SubstituteID] = append(h.bySubstitute[row.SubstituteID], row)
			}
		}
		if h.byResource[AllPeople] == nil && h.byResource[AllAssets] == nil {
			return h, nil
		}
		assets, err := allIDs(db, KindAsset)
		for _, id := range assets {
			h.assets[id] = true
		}
		return h, err
	})
}

// Unavailable returns a test for whether a calendar entry or an absence covers a person or asset at a moment.
func (d *Directory) Unavailable(ctx context.Context, at time.Time) (func(ID) bool, error) {
	h, err := d.hour(ctx, at)
	if err != nil {
		return nil, err
	}
	now := store.At(at)
	covered := func(id ID) bool {
		return slices.ContainsFunc(h.byResource[id], func(row calendarRow) bool { return row.covers(now) })
	}
	all, people, assets := covered(AllResources), covered(AllPeople), covered(AllAssets)
	return func(id ID) bool {
		return all || people && !h.assets[id] || assets && h.assets[id] || covered(id)
	}, nil
}

// StandsInFor returns the people who are absent at a moment and have named this substitute.
func (d *Directory) StandsInFor(ctx context.Context, substitute ID, at time.Time) ([]ID, error) {
	h, err := d.hour(ctx, at)
	if err != nil {
		return nil, err
	}
	var absent []ID
	for _, row := range h.bySubstitute[substitute] {
		if row.covers(store.At(at)) {
			absent = append(absent, row.ResourceID)
		}
	}
	return sortedSet(absent), nil
}

// SubstituteFor returns who stands in for a person at a moment, or "" if nobody does.
func (d *Directory) SubstituteFor(ctx context.Context, absent ID, at time.Time) (ID, error) {
	h, err := d.hour(ctx, at)
	if err != nil {
		return "", err
	}
	for _, row := range h.byResource[absent] {
		if row.SubstituteID != "" && row.covers(store.At(at)) {
			return row.SubstituteID, nil
		}
	}
	return "", nil
}
