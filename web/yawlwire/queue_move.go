package yawlwire

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"ketch/engine"
	"ketch/internal/fault"
	"ketch/resource"
	"ketch/resource/cache"
	"ketch/resource/org"
	"ketch/resource/service/yawlxml"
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

// A move is something that a participant does with an item.
type move struct {
	from []cache.Status
	verb string // as it stands in YAWL's refusal
	// parameter names the participant, if that is not participantid.
	parameter string
	do        func(*call, org.Actor, sighting) (string, error)
}

func (m move) handle(c *call) (reply string, err error) {
	id := c.id(cmp.Or(m.parameter, "participantid"))
	by, err := c.actFor(id)
	if err != nil {
		return "", unknown(err, "Unknown participant: %s", id)
	}
	err = c.withItem(m.from, func(item *resource.Item) error { return wrongStatus(item, m.from, m.verb) }, func(seen sighting) (err error) {
		reply, err = m.do(c, by, seen)
		return err
	})
	if errors.Is(err, fault.ErrNotFound) {
		return "", c.missingItem(m.verb)
	}
	return reply, dataRefusal(err)
}

func (c *call) missingItem(verb string) error {
	if children, _ := c.children(c.itemID()); verb == "started" && len(children) > 0 {
		return refuse("Could not start workitem: %s", c.itemID())
	}
	return refuse(unknownItem, c.itemID())
}

const unknownItem = "Unknown workitem: %s"

func wrongStatus(item *resource.Item, from []cache.Status, verb string) error {
	var wanted []string
	for _, status := range from {
		wanted = append(wanted, "'"+yawlxml.ResourceStatus(status)+"'")
	}
	if last := len(wanted) - 1; last > 0 {
		wanted = []string{strings.Join(wanted[:last], ", ") + " or " + wanted[last]}
	}
	return refuse("Only a workitem with %s status can be %s. Workitem '%s' has '%s' status.", wanted[0], verb, item.YAWLID, yawlxml.ResourceStatus(item.Status))
}

// simple is a move that calls one operation and has a fixed reply.
func simple(from cache.Status, verb, reply string, operation func(*resource.Service, context.Context, org.Actor, engine.Key) error) move {
	return move{from: []cache.Status{from}, verb: verb, do: func(c *call, by org.Actor, seen sighting) (string, error) {
		defer c.sightings.Remove(c.itemID())
		return reply, operation(c.Work, c.ctx, by, seen.key)
	}}
}

var (
	deallocating = simple(cache.Allocated, "deallocated", success, (*resource.Service).Deallocate)
	skipping     = simple(cache.Allocated, "skipped", success, (*resource.Service).Skip)
	suspending   = simple(cache.Started, "suspended", success, (*resource.Service).Suspend)
	unsuspending = simple(cache.Suspended, "unsuspended", success, (*resource.Service).Resume)
	piling       = simple(cache.Allocated, "piled", "Task successfully piled.", (*resource.Service).Pile)
	chaining     = simple(cache.Offered, "chained", "Chaining successful.", (*resource.Service).Chain)
	completing   = simple(cache.Started, "completed", success, complete)

	accepting  = move{from: []cache.Status{cache.Offered}, verb: "accepted", do: (*call).accept}
	starting   = move{from: []cache.Status{cache.Unoffered, cache.Offered, cache.Allocated}, verb: "started", do: (*call).start}
	delegating = handingOver(cache.Allocated, "delegated", (*resource.Service).Delegate)
)

func complete(work *resource.Service, ctx context.Context, by org.Actor, key engine.Key) error { //nolint:revive // it has the shape of a method
	return work.Complete(ctx, by, key, nil, resource.AnyRevision)
}

func (c *call) accept(by org.Actor, seen sighting) (string, error) {
	err := c.Work.Accept(c.ctx, by, seen.key)
	if err == nil {
		c.sightings.Put(c.itemID(), sighting{seen.key, cache.Allocated, by.ID})
	}
	return done(err)
}

func (c *call) start(by org.Actor, seen sighting) (string, error) {
	c.sightings.Remove(c.itemID())
	item, err := c.startItem(by, seen)
	if err != nil {
		return "", err
	}
	c.sight(item)
	return c.recordOf(item)
}

// startItem gives an item that nobody was offered to whomever an administrative account names.
func (c *call) startItem(by org.Actor, seen sighting) (*resource.Item, error) {
	if seen.status != cache.Unoffered || by.Via == nil {
		return c.Work.Start(c.ctx, by, seen.key)
	}
	if item, err := c.find(c.itemID()); err != nil || item.Status != cache.Unoffered {
		return nil, cmp.Or(err, fault.Conflict("the work item has been distributed meanwhile"))
	}
	if err := c.Work.StartFor(c.ctx, c.actor, seen.key, by.ID); err != nil {
		return nil, err
	}
	return c.itemAt(seen.key)
}

func (c *call) itemAt(key engine.Key) (*resource.Item, error) {
	view, err := c.Work.Item(c.ctx, c.actor, key)
	if err != nil {
		return nil, err
	}
	return view.Item, nil
}

func handingOver(from cache.Status, verb string, operation func(*resource.Service, context.Context, org.Actor, engine.Key, org.ID) error) move {
	return move{from: []cache.Status{from}, verb: verb, parameter: "pfrom", do: func(c *call, by org.Actor, seen sighting) (string, error) {
		c.sightings.Remove(c.itemID())
		to := c.id("pto")
		if _, err := c.Org.Participant(c.ctx, to); err != nil {
			return "", unknown(err, "Unknown destination participant: %s", to)
		}
		return done(operation(c.Work, c.ctx, by, seen.key, to))
	}}
}

func reallocating(withDraft bool) move {
	return handingOver(cache.Started, "reallocated", func(work *resource.Service, ctx context.Context, by org.Actor, key engine.Key, to org.ID) error {
		return work.Reallocate(ctx, by, key, to, withDraft)
	})
}
