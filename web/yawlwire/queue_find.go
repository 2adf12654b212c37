package yawlwire

import (
	"slices"

	"ketch/engine"
	"ketch/internal/fault"
	"ketch/resource"
	"ketch/resource/cache"
	"ketch/resource/org"
)

// A sighting is what an item's id stood for a moment ago. It saves a statement
// in each step of a task cycle. It is only ever a guess: the operation judges
// the item, and after a refusal the id is looked up.
type sighting struct {
	key    engine.Key
	status cache.Status
	holder org.ID
}

// find returns the item of the work queues that has one of YAWL's ids.
func (c *call) find(id string) (*resource.Item, error) {
	item, err := c.Work.Lookup(c.ctx, c.actor, id)
	if c.only != 0 && (err != nil && fault.IsRefusal(err) || err == nil && item.ID != c.only) {
		return nil, fault.Forbidden("this form's handle is not good for work item %s", id)
	}
	if err == nil {
		c.sight(item)
	}
	return item, err
}

func (c *call) sight(item *resource.Item) {
	c.sightings.Put(item.YAWLID, sighting{item.ID, item.Status, item.Holder})
}

func (c *call) itemID() string { return c.get("workitemid") }

// withItem runs work on the item that the call names, which YAWL wants in one of some statuses.
func (c *call) withItem(from []cache.Status, wrongStatus func(*resource.Item) error, work func(sighting) error) error {
	if seen, known := c.sightings.Get(c.itemID()); known && c.only == 0 && slices.Contains(from, seen.status) {
		if err := work(seen); !fault.IsRefusal(err) {
			return err
		}
	}
	item, err := c.find(c.itemID())
	if err != nil {
		c.sightings.Remove(c.itemID())
		return err
	}
	if !slices.Contains(from, item.Status) {
		return wrongStatus(item)
	}
	return work(sighting{item.ID, item.Status, item.Holder})
}
