// Package org owns the organisation: participants, roles, positions, groups,
// capabilities, non-human resources, calendars, the audiences that offers name,
// and the audit log. It knows nothing of work items, passwords or HTTP.
//
// A method that takes an Actor checks that actor's right. One that does not is
// a lookup for the service itself, answered from memory once it is warm.
package org

import (
	"context"
	"sync/atomic"

	"gorm.io/gorm"

	"ketch/internal/clock"
	"ketch/internal/memo"
	"ketch/internal/store"
)

// Changed is signalled after each change to the organisation, and after a new audience is stored.
const Changed store.Topic = "org"

// VersionSQL is an expression for the organisation's version. A statement that
// runs for each request anyway selects it too, and passes it to Advance.
const VersionSQL = "(SELECT version FROM org_version)"

// Directory is the organisation. It is safe for concurrent use.
type Directory struct {
	db    *store.DB
	clock clock.Clock

	cache atomic.Pointer[cache]
	// No change outdates an audience's id or rule.
	audienceIDs *memo.Cache[string, AudienceID]
	rules       *memo.Cache[AudienceID, Rule]

	listeners     []func(context.Context, Change)
	keepPasswords PasswordKeeper
}

// New returns the organisation that a database holds.
func New(db *store.DB, c clock.Clock) *Directory {
	d := &Directory{db: db, clock: c, audienceIDs: memo.New[string, AudienceID](4096), rules: memo.New[AudienceID, Rule](4096)}
	d.cache.Store(newCache(0))
	return d
}

// cache holds what was read at one version or later. A change replaces it
// whole, so a lookup that began before the change fills a cache nobody reads.
type cache struct {
	version      int64
	participants *memo.Cache[ID, *Participant]
	labels       *memo.Cache[ID, *label]
	named        *memo.Cache[nameKey, ID]
	profiles     *memo.Cache[ID, *profile]
	related      *memo.Cache[relation, []ID]
	members      *memo.Cache[AudienceID, []ID]
	audiences    *memo.Cache[ID, []AudienceID]
	hours        *memo.Cache[store.Time, *hour]
}

func newCache(version int64) *cache {
	return &cache{
		version:      version,
		participants: memo.New[ID, *Participant](1 << 16),
		labels:       memo.New[ID, *label](1 << 14),
		named:        memo.New[nameKey, ID](1 << 14),
		profiles:     memo.New[ID, *profile](1 << 12),
		related:      memo.New[relation, []ID](1 << 12),
		members:      memo.New[AudienceID, []ID](1 << 9),
		audiences:    memo.New[ID, []AudienceID](1 << 14),
		hours:        memo.New[store.Time, *hour](4),
	}
}

// Advance drops the cache if it is older than a version read from the database.
func (d *Directory) Advance(version int64) {
	for {
		old := d.cache.Load()
		if old.version >= version || d.cache.CompareAndSwap(old, newCache(version)) {
			return
		}
	}
}

// Refresh makes lookups see what other replicas have changed. Authentication
// does this for a request; background work calls it before each round.
func (d *Directory) Refresh(ctx context.Context) error {
	version, err := d.version(ctx)
	d.Advance(version)
	return err
}

func (d *Directory) version(ctx context.Context) (version int64, err error) {
	err = d.db.Read(ctx).Raw("SELECT " + VersionSQL).Scan(&version).Error
	return version, err
}

// shared is for a read that fills the cache. Others may be waiting for it, so one caller's leaving does not end it.
func (d *Directory) shared(ctx context.Context) *gorm.DB {
	return d.db.Read(context.WithoutCancel(ctx))
}

// loadMany returns the cached value of each id, and reads all that are missing
// together. An id that read leaves out is remembered as nil.
func loadMany[V any](from *memo.Cache[ID, *V], ids []ID, read func([]ID) (map[ID]*V, error)) ([]*V, error) {
	values := make([]*V, len(ids))
	var missing []ID
	for i, id := range ids {
		var found bool
		if values[i], found = from.Get(id); !found && storable(string(id)) {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return values, nil
	}
	fresh, err := read(missing)
	if err != nil {
		return nil, err
	}
	for _, id := range missing {
		from.Put(id, fresh[id])
	}
	for i, id := range ids {
		if values[i] == nil {
			values[i] = fresh[id]
		}
	}
	return values, nil
}
