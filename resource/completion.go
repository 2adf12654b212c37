package resource

import (
	"context"
	"slices"

	"ketch/engine"
	"ketch/engine/model"
	"ketch/internal/store"
	"ketch/resource/cache"
	"ketch/resource/org"
)

// Completion is an item that a person completed or skipped.
type Completion struct {
	ItemID          engine.Key
	SpecificationID engine.SpecID
	model.TaskRef
	Participant org.ID
	Substitute  org.ID // who did it in their place, if anyone
	Skipped     bool
	CompletedAt store.Time
	Summary     cache.List[cache.Field] `gorm:"type:text"`

	Process, TaskName string `gorm:"-"`
}

// noteCompletion records who finished an item, before the items that follow it are distributed.
func (t *turn) noteCompletion(j *job, skipped bool) error {
	done := Completion{
		ItemID: j.ID, SpecificationID: j.SpecificationID, TaskRef: j.TaskRef,
		Participant: j.Holder, Skipped: skipped, CompletedAt: t.now(), Summary: j.Summary,
	}
	if t.by.ID != j.Holder {
		done.Substitute = t.by.ID
	}
	t.completed = append(t.completed, done)
	if !skipped {
		t.trackCompletion(j)
	}
	// It is theirs no longer, so there is no draft to keep for them.
	err := t.vacate(j)
	j.Status, j.Holder = cache.External, ""
	return err
}

func (t *turn) writeCompletions() {
	var rows []store.Row
	for _, c := range t.completed {
		rows = append(rows, store.Row{c.ItemID, c.SpecificationID, c.Net, c.Task, c.Participant, c.Substitute, c.Skipped, c.CompletedAt, c.Summary.JSON()})
	}
	t.c.Batch().Insert("completions (item_id, specification_id, net, task, participant, substitute, skipped, completed_at, summary)", rows)
}

// completionsOf lists who has completed a task, in any net and any round of a case.
func (s *Service) completionsOf(ctx context.Context, id engine.CaseID, task string) (done []Completion, err error) {
	first, last := id.Keys()
	err = s.db.Read(ctx).Raw(`SELECT participant, substitute FROM completions WHERE item_id BETWEEN ? AND ? AND task = ? AND NOT skipped
		GROUP BY participant, substitute ORDER BY max(item_id)`, first, last, task).Scan(&done).Error
	return done, err
}

func (t *turn) completions(task string) ([]Completion, error) {
	done, err := t.completionsOf(t.ctx, t.caseID, task)
	for _, now := range t.completed {
		if now.Task == task && !now.Skipped {
			done = append(done, now)
		}
	}
	return done, err
}

func performersOf(done []Completion) (people []org.ID) {
	for _, completion := range done {
		if !slices.Contains(people, completion.Participant) {
			people = append(people, completion.Participant)
		}
	}
	return people
}

// CompletedWork lists what the actor has completed, the latest first, and the cursor of the next page.
func (s *Service) CompletedWork(ctx context.Context, by org.Actor, after Cursor, limit int) (done []Completion, next Cursor, err error) {
	query := s.db.Read(ctx).Where("participant = ?", by.ID)
	if from := after.position(); from.Item != 0 {
		query = query.Where("(completed_at, item_id) < (?, ?)", from.Place, from.Item)
	}
	limit = pageSize(limit)
	if err := query.Order("completed_at DESC, item_id DESC").Limit(limit + 1).Find(&done).Error; err != nil {
		return nil, "", err
	}
	if len(done) > limit {
		done = done[:limit]
		next = cursorAt(cache.Position{Place: int64(done[limit-1].CompletedAt), Item: done[limit-1].ItemID})
	}
	for i := range done {
		done[i].Process, done[i].TaskName = s.names(ctx, cache.TaskKey{Specification: done[i].SpecificationID, TaskRef: done[i].TaskRef})
	}
	return done, next, nil
}

// TookPart reports whether a person has completed an item of a case, or holds one.
func (s *Service) TookPart(ctx context.Context, person org.ID, id engine.CaseID) (took bool, err error) {
	first, last := id.Keys()
	err = s.db.Read(ctx).Raw(`SELECT EXISTS (SELECT 1 FROM work_items WHERE id BETWEEN ? AND ? AND holder = ?)
		OR EXISTS (SELECT 1 FROM completions WHERE item_id BETWEEN ? AND ? AND ? IN (participant, substitute))`,
		first, last, person, first, last, person).Scan(&took).Error
	return took, err
}
