package org

import (
	"context"

	"gorm.io/gorm"

	"ketch/internal/store"
)

// Change says what a committed change did to people.
type Change struct {
	Actor Actor
	// Removed are participants who no longer exist.
	Removed []ID
	// Affected are participants who were added or edited, or whose audiences may have changed.
	Affected []ID
}

// OnChange has f called after each change that this process commits. Call it before serving.
func (d *Directory) OnChange(f func(context.Context, Change)) { d.listeners = append(d.listeners, f) }

// edit is a change under way: one transaction that no other change overlaps.
type edit struct {
	Change
	tx  *gorm.DB
	now store.Time
}

const manyPeople = 1000

// change runs work, brings the audiences of the people it touched up to date, and commits.
func (d *Directory) change(ctx context.Context, actor Actor, work func(*edit) error) error {
	// Once begun it goes on, so that what was committed is always announced.
	ctx = context.WithoutCancel(ctx)
	e := &edit{Change: Change{Actor: actor}, now: store.At(d.clock.Now())}
	err := d.exclusively(ctx, func(tx *gorm.DB) error {
		e.tx = tx
		if err := work(e); err != nil {
			return err
		}
		e.Affected = sortedSet(e.Affected)
		// Until it has seen the new rows, PostgreSQL would plan as if the tables were still small.
		if len(e.Affected) >= manyPeople && d.db.IsPostgres() {
			if err := tx.Exec("ANALYZE org_entities, org_terms, participants, org_memberships, audit_log").Error; err != nil {
				return err
			}
		}
		return refreshMembers(tx, e.Affected)
	})
	if err != nil {
		return err
	}
	for _, listener := range d.listeners {
		listener(ctx, e.Change)
	}
	return nil
}

// exclusively runs work in a transaction that raises the version, and so holds its row's lock.
func (d *Directory) exclusively(ctx context.Context, work func(tx *gorm.DB) error) error {
	var version int64
	err := d.db.Transaction(ctx, func(tx *gorm.DB) error {
		if err := tx.Raw("UPDATE org_version SET version = version + 1 RETURNING version").Scan(&version).Error; err != nil {
			return err
		}
		return work(tx)
	})
	if err == nil {
		d.Advance(version)
		d.db.Signals.Publish(Changed)
	}
	return err
}
