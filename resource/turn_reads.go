package resource

import (
	"slices"

	"ketch/engine"
	"ketch/internal/dom"
	"ketch/resource/cache"
	"ketch/resource/distribute"
	"ketch/resource/org"
)

// turnReads is what a turn has read so far. One turn can distribute thousands
// of instances of a task, which must not cost a query each.
type turnReads struct {
	loads        map[org.ID]int
	completions  map[string][]Completion // by task
	trackRecords map[cache.TaskKey]map[org.ID]distribute.TrackRecord
	choices      map[engine.Key][]*Item
	holds        map[org.ID]engine.Key    // the item that has each secondary resource
	data         map[engine.Key]*dom.Node // by scope; good for one round of announcements
}

// remember calls read unless its answer for key is known.
func remember[K comparable, V any](known *map[K]V, key K, read func() (V, error)) (V, error) {
	if value, ok := (*known)[key]; ok {
		return value, nil
	}
	value, err := read()
	if err == nil {
		if *known == nil {
			*known = map[K]V{}
		}
		(*known)[key] = value
	}
	return value, err
}

// data returns the variables that are visible in a scope, which the caller must not change.
func (t *turn) data(scope engine.Key) (*dom.Node, error) {
	return remember(&t.read.data, scope, func() (*dom.Node, error) { return t.c.Data(scope) })
}

// readLoads makes load answer for some people.
func (t *turn) readLoads(people ...org.ID) error {
	if t.read.loads == nil {
		t.read.loads = map[org.ID]int{}
	}
	unread := slices.DeleteFunc(slices.Clone(people), func(id org.ID) bool { _, known := t.read.loads[id]; return known })
	loads, err := t.caches.Items.Loads(t.ctx, unread)
	if err != nil {
		return err
	}
	for _, id := range unread {
		t.read.loads[id] = loads[id]
	}
	return nil
}

// load counts the items that a person has allocated or started, as this turn leaves them.
func (t *turn) load(id org.ID) int { return t.read.loads[id] + t.loadChanges[id] }

func (t *turn) readSecondaryHolds() error {
	if t.read.holds != nil {
		return nil
	}
	var holds []struct {
		Resource org.ID
		ItemID   engine.Key
	}
	if err := t.db.Read(t.ctx).Table("secondary_holds").Find(&holds).Error; err != nil {
		return err
	}
	t.read.holds = make(map[org.ID]engine.Key, len(holds))
	for _, hold := range holds {
		t.read.holds[hold.Resource] = hold.ItemID
	}
	return nil
}
