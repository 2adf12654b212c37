package outbox

import (
	"context"
	"time"

	"ketch/internal/store"
)

// CountLimit is where a count of messages stops, so that its cost does not follow the backlog.
const CountLimit = 10_000

// Backlog is what the outbox holds of one kind.
type Backlog struct {
	Kind            Kind
	Waiting, Failed int
	// Delay is how long the message that has been due longest has waited for a worker.
	Delay time.Duration
}

// Backlogs returns the backlog of each kind that has a handler. A message that is parked until a worker takes its item is none.
func (o *Outbox) Backlogs(ctx context.Context) ([]Backlog, error) {
	var backlogs []Backlog
	now := o.clock.Now()
	for _, kind := range o.kinds() {
		var row struct {
			Waiting, Failed int
			Earliest        store.Time
		}
		err := o.db.Read(ctx).Raw(`SELECT
			(SELECT count(*) FROM (SELECT 1 FROM outbox WHERE kind = @kind AND due < @parked LIMIT @limit) m) AS waiting,
			(SELECT count(*) FROM (SELECT 1 FROM outbox WHERE kind = @kind AND due = @never LIMIT @limit) m) AS failed,
			coalesce((SELECT due FROM outbox WHERE kind = @kind AND due > 1 AND due < @now ORDER BY due LIMIT 1), @now) AS earliest`, // a retry by hand is due at 1
			map[string]any{"kind": kind, "never": store.Never, "parked": store.Never - 1, "limit": CountLimit, "now": store.At(now)}).Scan(&row).Error
		if err != nil {
			return nil, err
		}
		backlogs = append(backlogs, Backlog{kind, row.Waiting, row.Failed, now.Sub(row.Earliest.Time())})
	}
	return backlogs, nil
}
