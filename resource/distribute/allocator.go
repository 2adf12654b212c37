package distribute

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"ketch/resource/org"
)

// Quick is the time from allocation to completion within which RiskAssessment counts an item as safe.
const Quick = 6 * time.Second

// TrackRecord is a person's running totals for one task. Times are in milliseconds.
type TrackRecord struct {
	Allocations, LastAllocated, TimeToAllocate int64
	Starts, TimeToStart                        int64
	Completions, LastCompleted                 int64
	TimeToComplete, TimeInAll                  int64
	QuickCompletions                           int64
}

// Add counts in the totals of later work.
func (r *TrackRecord) Add(later TrackRecord) {
	r.LastAllocated, r.LastCompleted = max(r.LastAllocated, later.LastAllocated), max(r.LastCompleted, later.LastCompleted)
	r.Allocations += later.Allocations
	r.TimeToAllocate += later.TimeToAllocate
	r.Starts += later.Starts
	r.TimeToStart += later.TimeToStart
	r.Completions += later.Completions
	r.TimeToComplete += later.TimeToComplete
	r.TimeInAll += later.TimeInAll
	r.QuickCompletions += later.QuickCompletions
}

// Candidate is what an allocator may know of a person.
type Candidate struct {
	ID         org.ID
	HourlyRate float64 // 0 if it is not known
	Load       int     // allocated and started items, of all tasks
	TrackRecord
}

// Allocator picks the candidate with the lowest score.
type Allocator struct {
	Name        string
	Description string
	Reads       Inputs
	// score is NaN for a candidate of whom the allocator knows too little.
	score func(Candidate) float64
}

// Inputs are the parts of a Candidate that an allocator reads; only those need be filled in.
type Inputs struct{ Load, History, Rate bool }

// Pick chooses among one or more candidates. Ties go to whoever was picked least, so that turns
// go round even before anyone has finished, and then to the first. Where none can be scored, the lot decides.
func (a Allocator) Pick(candidates []Candidate) org.ID {
	best, lowest := rand.IntN(len(candidates)), math.Inf(1)
	for i, candidate := range candidates {
		if score := a.score(candidate); score < lowest || score == lowest && candidate.Allocations < candidates[best].Allocations {
			best, lowest = i, score
		}
	}
	return candidates[best].ID
}

const defaultAllocator = "ShortestQueue"

var (
	history        = Inputs{History: true}
	rateAndHistory = Inputs{History: true, Rate: true}
)

var allocators = byName(
	Allocator{"RandomChoice", "Anyone, by lot.", Inputs{}, func(Candidate) float64 { return math.NaN() }},
	Allocator{defaultAllocator, "Whoever holds the fewest items.", Inputs{Load: true}, func(c Candidate) float64 { return float64(c.Load) }},
	Allocator{"RoundRobinByTime", "Whoever completed the task longest ago, or never.", history,
		func(c Candidate) float64 { return float64(c.LastCompleted) }},
	Allocator{"RoundRobinByAllocationTime", "Whoever was allocated the task longest ago, or never.", history,
		func(c Candidate) float64 { return float64(c.LastAllocated) }},
	Allocator{"RoundRobinByLeastFrequency", "Whoever has completed the task least often.", history,
		func(c Candidate) float64 { return float64(c.Completions) }},
	Allocator{"RoundRobinByExperience", "Whoever has completed the task most often.", history,
		func(c Candidate) float64 { return -positive(float64(c.Completions)) }},
	Allocator{"FastestToAllocate", "The lowest mean time from offer to allocation.", history, Candidate.toAllocate},
	Allocator{"FastestToStart", "The lowest mean time from allocation to start.", history, Candidate.toStart},
	Allocator{"FastestToComplete", "The lowest mean time from start to completion.", history, Candidate.toComplete},
	Allocator{"FastestResource", "The lowest mean time from offer to completion.", history, Candidate.inAll},
	Allocator{"CheapestResource", "The lowest hourly rate.", Inputs{Rate: true}, Candidate.rate},
	Allocator{"DearestResource", "The highest hourly rate.", Inputs{Rate: true}, func(c Candidate) float64 { return -c.rate() }},
	Allocator{"CheapestToAllocate", "The lowest rate times mean time from offer to allocation.", rateAndHistory,
		func(c Candidate) float64 { return positive(c.rate() * c.toAllocate()) }},
	Allocator{"CheapestStarter", "The lowest rate times mean time from allocation to start.", rateAndHistory,
		func(c Candidate) float64 { return positive(c.rate() * c.toStart()) }},
	Allocator{"CheapestCompleter", "The lowest rate times mean time from start to completion.", rateAndHistory,
		func(c Candidate) float64 { return positive(c.rate() * c.toComplete()) }},
	Allocator{"RiskAssessment", "Of those who finish within 6 seconds more than 80% of the time, the lowest mean time times rate.", rateAndHistory,
		func(c Candidate) float64 {
			if c.QuickCompletions*5 <= c.Completions*4 {
				return math.NaN()
			}
			return c.rate() * (c.toStart() + c.toComplete())
		}},
)

// Allocators lists every allocator by name.
func Allocators() []Allocator {
	return slices.SortedFunc(maps.Values(allocators), func(a, b Allocator) int { return cmp.Compare(a.Name, b.Name) })
}

func byName(all ...Allocator) map[string]Allocator {
	named := map[string]Allocator{}
	for _, allocator := range all {
		named[allocator.Name] = allocator
	}
	return named
}

func (c Candidate) rate() float64       { return positive(c.HourlyRate) }
func (c Candidate) toAllocate() float64 { return mean(c.TimeToAllocate, c.Allocations) }
func (c Candidate) toStart() float64    { return mean(c.TimeToStart, c.Starts) }
func (c Candidate) toComplete() float64 { return mean(c.TimeToComplete, c.Completions) }
func (c Candidate) inAll() float64      { return mean(c.TimeInAll, c.Completions) }

func mean(total, count int64) float64 { return float64(total) / positive(float64(count)) }

func positive(x float64) float64 {
	if x > 0 {
		return x
	}
	return math.NaN()
}
