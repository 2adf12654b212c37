package cache

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ketch/engine"
	"ketch/internal/store"
	"ketch/resource/org"
)

// Order is what a queue is sorted by.
type Order string

// The orders: the oldest, the soonest due and the most urgent first.
const (
	ByAge      Order = "age"
	ByDue      Order = "due"
	ByPriority Order = "priority"
)

var orderColumns = map[Order]string{ByAge: "by_age", ByDue: "by_due", ByPriority: "by_priority"}

// Position is an item's place in an order. The zero value is before the first.
type Position struct {
	Place int64
	Item  engine.Key
}

// Selection is the union of some queues, less the offers that pass over one person.
type Selection struct {
	Queues    []Queue
	Excluding org.ID
}

// Range is a stretch of a selection.
type Range struct {
	Order    Order
	Reversed bool
	After    Position
	Limit    int
}

// queuesPerQuery is well within SQLite's limit on the parts of a compound query.
const queuesPerQuery = 100

// fewQueues are cheaper to merge here than in a temporary table.
const fewQueues = 8

// Positions merges one range of an index for each queue, so its cost follows the page and not the backlog.
func (c *Items) Positions(ctx context.Context, from Selection, r Range) ([]Position, error) {
	column, beyond, direction, sign := cmp.Or(orderColumns[r.Order], orderColumns[ByAge]), ">", "", 1
	if r.Reversed {
		beyond, direction, sign = "<", " DESC", -1
	}
	var tail string
	var tailArgs []any
	if r.After.Item != 0 {
		tail, tailArgs = fmt.Sprintf(" AND (%s, item_id) %s (?, ?)", column, beyond), []any{r.After.Place, r.After.Item}
	}
	tail += fmt.Sprintf(" ORDER BY %s%s, item_id%[2]s LIMIT %d", column, direction, r.Limit)

	var merged []Position
	for queues := range slices.Chunk(from.Queues, queuesPerQuery) {
		sql, args := from.union(queues, column+" AS place, item_id", tail, tailArgs)
		if len(queues) > fewQueues {
			sql = fmt.Sprintf("SELECT DISTINCT place, item_id FROM (%s) merged ORDER BY place%s, item_id%[2]s LIMIT %d", sql, direction, r.Limit)
		}
		found, err := store.ScanRows(c.db.Read(ctx).Raw(sql, args...), func(p *Position) []any { return []any{&p.Place, &p.Item} })
		if err != nil {
			return nil, err
		}
		for _, position := range found {
			merged = append(merged, *position)
		}
	}
	slices.SortFunc(merged, func(a, b Position) int {
		return sign * cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(a.Item, b.Item))
	})
	merged = slices.Compact(merged)
	return merged[:min(len(merged), r.Limit)], nil
}

// Count counts a selection, and stops at limit.
func (c *Items) Count(ctx context.Context, from Selection, limit int) (total int, err error) {
	for queues := range slices.Chunk(from.Queues, queuesPerQuery) {
		count, err := c.count(ctx, from, queues, limit)
		if err != nil {
			return 0, err
		}
		if total += count; total >= limit {
			return limit, nil
		}
	}
	return total, nil
}

// count looks for items that are in two of the queues only if two have any, which spares most counts a temporary table.
func (c *Items) count(ctx context.Context, from Selection, queues []Queue, limit int) (count int, err error) {
	tail := fmt.Sprintf(" ORDER BY by_age, item_id LIMIT %d", limit)
	union, args := from.union(queues, "queue", tail, nil)
	var several bool
	row := c.db.Read(ctx).Raw("SELECT count(*), coalesce(min(queue) <> max(queue), false) FROM ("+union+") merged", args...).Row()
	if err := row.Scan(&count, &several); err != nil || !several {
		return count, err
	}
	union, args = from.union(queues, "item_id", tail, nil)
	err = c.db.Read(ctx).Raw("SELECT count(DISTINCT item_id) FROM ("+union+") merged", args...).Row().Scan(&count)
	return count, err
}

func (s Selection) union(queues []Queue, columns, tail string, tailArgs []any) (string, []any) {
	if s.Excluding != "" {
		// As a scalar subquery it is one probe for each row; PostgreSQL might turn NOT EXISTS into a join that reads every exclusion.
		tail = " AND (SELECT 1 FROM queue_entries x WHERE x.item_id = e.item_id AND x.queue = ?) IS NULL" + tail
		tailArgs = append([]any{ExclusionQueue(s.Excluding)}, tailArgs...)
	}
	var parts []string
	var args []any
	for _, queue := range queues {
		parts = append(parts, "SELECT * FROM (SELECT "+columns+" FROM queue_entries e WHERE queue = ?"+tail+") part")
		args = append(append(args, queue), tailArgs...)
	}
	return strings.Join(parts, " UNION ALL "), args
}

// Filter narrows a queue. Each zero field selects all.
type Filter struct {
	Process     string // an identifier
	Task        string
	Words       []string // lower case
	DueBy       store.Time
	MinPriority Priority // only above Normal
}

// IsZero reports whether the filter selects everything.
func (f Filter) IsZero() bool {
	return f.Process == "" && f.Task == "" && len(f.Words) == 0 && f.DueBy == 0 && f.MinPriority <= Normal
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// Matching returns those of the keys whose items pass the filter.
func (c *Items) Matching(ctx context.Context, keys []engine.Key, f Filter) (matching []engine.Key, err error) {
	query := c.db.Read(ctx).Table("work_items").Where("id IN ?", keys)
	if f.Process != "" {
		query = query.Where("process = ?", f.Process)
	}
	if f.Task != "" {
		query = query.Where("task = ?", f.Task)
	}
	if f.DueBy != 0 {
		query = query.Where("due <= ?", f.DueBy)
	}
	if f.MinPriority > Normal {
		query = query.Where("priority >= ?", f.MinPriority)
	}
	for _, word := range f.Words {
		query = query.Where(`search LIKE ? ESCAPE '\'`, "%"+likeEscaper.Replace(word)+"%")
	}
	err = query.Pluck("id", &matching).Error
	return matching, err
}

// Loads counts what each of some people holds.
func (c *Items) Loads(ctx context.Context, people []org.ID) (map[org.ID]int, error) {
	loads := make(map[org.ID]int, len(people))
	for chunk := range slices.Chunk(people, 1000) {
		owners := map[Queue]org.ID{}
		var queues []Queue
		for _, person := range chunk {
			for _, status := range []Status{Allocated, Started} {
				queue := PersonQueue(person, status)
				owners[queue], queues = person, append(queues, queue)
			}
		}
		var counts []struct {
			Queue Queue
			Items int
		}
		err := c.db.Read(ctx).Raw("SELECT queue, count(*) AS items FROM queue_entries WHERE queue IN ? GROUP BY queue", queues).Scan(&counts).Error
		if err != nil {
			return nil, err
		}
		for _, count := range counts {
			loads[owners[count.Queue]] += count.Items
		}
	}
	return loads, nil
}

// AudiencesWithOffers lists the audiences that something is on offer to, with one probe of the index for each.
func (c *Items) AudiencesWithOffers(ctx context.Context) (audiences []org.AudienceID, err error) {
	for last := audiencePrefix; ; {
		var next string
		err := c.db.Read(ctx).Raw("SELECT queue FROM queue_entries WHERE queue > ? ORDER BY queue LIMIT 1", last).Scan(&next).Error
		digits, isAudience := strings.CutPrefix(next, audiencePrefix)
		if err != nil || !isAudience {
			return audiences, err
		}
		if id, err := strconv.ParseInt(digits, 10, 64); err == nil {
			audiences = append(audiences, org.AudienceID(id))
		}
		last = next
	}
}
