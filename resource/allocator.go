package resource

import (
	"cmp"
	"maps"
	"slices"

	"ketch/internal/fault"
	"ketch/internal/store"
	"ketch/resource/cache"
	"ketch/resource/distribute"
	"ketch/resource/org"
)

// pick has the task's allocator choose among people; "" if none of them has room.
func (t *turn) pick(j *job, people []org.ID) (org.ID, error) {
	candidates, err := t.candidates(j, people)
	if err != nil {
		return "", err
	}
	for len(candidates) > 0 {
		chosen := j.plan.Allocator.Pick(candidates)
		if err := t.hasRoom(chosen); !fault.IsRefusal(err) {
			return chosen, err
		}
		candidates = slices.DeleteFunc(candidates, func(c distribute.Candidate) bool { return c.ID == chosen })
	}
	return "", nil
}

// candidates reads only what the allocator weighs.
func (t *turn) candidates(j *job, people []org.ID) (candidates []distribute.Candidate, err error) {
	reads := j.plan.Allocator.Reads
	if len(people) == 1 {
		reads = distribute.Inputs{}
	}
	var loads map[org.ID]int
	var records map[org.ID]distribute.TrackRecord
	var rates map[org.ID]float64
	if reads.Load {
		loads, err = t.loads(people)
	}
	if reads.History && err == nil {
		records, err = t.readTrackRecords(j.Key())
	}
	if reads.Rate && err == nil {
		rates, err = t.hourlyRates(people)
	}
	for _, id := range people {
		candidates = append(candidates, distribute.Candidate{ID: id, Load: loads[id], TrackRecord: records[id], HourlyRate: rates[id]})
	}
	return candidates, err
}

func (t *turn) hourlyRates(ids []org.ID) (map[org.ID]float64, error) {
	people, err := t.org.Participants(t.ctx, ids)
	rates := make(map[org.ID]float64, len(people))
	for _, person := range people {
		rates[person.ID] = float64(person.HourlyRate)
	}
	return rates, err
}

type trackKey struct {
	cache.TaskKey
	person org.ID
}

func (t *turn) readTrackRecords(task cache.TaskKey) (map[org.ID]distribute.TrackRecord, error) {
	var rows []struct {
		Participant org.ID
		distribute.TrackRecord
	}
	err := t.db.Read(t.ctx).Raw("SELECT * FROM track_records WHERE specification_id = ? AND net = ? AND task = ?",
		task.Specification, task.Net, task.Task).Scan(&rows).Error
	records := make(map[org.ID]distribute.TrackRecord, len(rows))
	for _, row := range rows {
		records[row.Participant] = row.TrackRecord
	}
	// The instances of one task are allocated in one turn, and must go round too.
	for key, added := range t.trackRecords {
		if record := records[key.person]; key.TaskKey == task {
			record.Allocations += added.Allocations
			record.LastAllocated = max(record.LastAllocated, added.LastAllocated)
			records[key.person] = record
		}
	}
	return records, err
}

// trackRecord returns where to add to the holder's totals, which are thrown away unless the task's allocator reads them.
func (t *turn) trackRecord(j *job) *distribute.TrackRecord {
	key := trackKey{j.Key(), j.Holder}
	record := cmp.Or(t.trackRecords[key], &distribute.TrackRecord{})
	if j.plan.Allocator.Reads.History {
		t.trackRecords[key] = record
	}
	return record
}

func (t *turn) trackAllocation(j *job) {
	record := t.trackRecord(j)
	record.Allocations++
	record.LastAllocated = int64(t.now())
	record.TimeToAllocate += int64(t.now() - j.EnabledAt)
}

func (t *turn) trackStart(j *job) {
	record := t.trackRecord(j)
	record.Starts++
	record.TimeToStart += int64(t.now() - j.AllocatedAt)
}

func (t *turn) trackCompletion(j *job) {
	record := t.trackRecord(j)
	record.Completions++
	record.LastCompleted = int64(t.now())
	record.TimeToComplete += int64(t.now() - max(j.StartedAt, j.AllocatedAt))
	record.TimeInAll += int64(t.now() - j.EnabledAt)
	if int64(t.now()-j.AllocatedAt) <= distribute.Quick.Milliseconds() {
		record.QuickCompletions++
	}
}

func (t *turn) writeTrackRecords() {
	// One order for all commands, which share these rows across cases and could deadlock.
	keys := slices.SortedFunc(maps.Keys(t.trackRecords), func(a, b trackKey) int {
		return cmp.Or(cmp.Compare(a.Net, b.Net), cmp.Compare(a.Task, b.Task), cmp.Compare(a.person, b.person))
	})
	var rows []store.Row
	for _, key := range keys {
		r := t.trackRecords[key]
		rows = append(rows, store.Row{
			key.Specification, key.Net, key.Task, key.person, r.Allocations, r.LastAllocated, r.TimeToAllocate,
			r.Starts, r.TimeToStart, r.Completions, r.LastCompleted, r.TimeToComplete, r.TimeInAll, r.QuickCompletions,
		})
	}
	t.c.Batch().Upsert(`track_records AS r (specification_id, net, task, participant, allocations, last_allocated, time_to_allocate,
		starts, time_to_start, completions, last_completed, time_to_complete, time_in_all, quick_completions)`, rows,
		`ON CONFLICT (specification_id, net, task, participant) DO UPDATE SET
		allocations = r.allocations + excluded.allocations,
		last_allocated = CASE WHEN excluded.allocations > 0 THEN excluded.last_allocated ELSE r.last_allocated END,
		time_to_allocate = r.time_to_allocate + excluded.time_to_allocate,
		starts = r.starts + excluded.starts,
		time_to_start = r.time_to_start + excluded.time_to_start,
		completions = r.completions + excluded.completions,
		last_completed = CASE WHEN excluded.completions > 0 THEN excluded.last_completed ELSE r.last_completed END,
		time_to_complete = r.time_to_complete + excluded.time_to_complete,
		time_in_all = r.time_in_all + excluded.time_in_all,
		quick_completions = r.quick_completions + excluded.quick_completions`)
}
