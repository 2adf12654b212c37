package distribute

import (
	"testing"

	"ketch/resource/org"
)

func TestEachAllocatorPicksAsItSays(t *testing.T) {
	// Each row is the candidates before the winner, and then the winner. The first is never the winner, which is where ties go.
	type r = TrackRecord
	rows := map[string][]Candidate{
		"ShortestQueue":              {{Load: 2}, {Load: 1}},
		"RoundRobinByTime":           {{TrackRecord: r{LastCompleted: 5e9}}, {TrackRecord: r{LastCompleted: 1}}},
		"RoundRobinByAllocationTime": {{TrackRecord: r{LastAllocated: 1, Allocations: 1}}, {}},
		"RoundRobinByLeastFrequency": {{TrackRecord: r{Completions: 3}}, {TrackRecord: r{Completions: 2, Allocations: 9}}},
		"RoundRobinByExperience":     {{}, {TrackRecord: r{Completions: 2}}, {TrackRecord: r{Completions: 3}}},
		"FastestToAllocate":          {{}, {TrackRecord: r{Allocations: 1, TimeToAllocate: 5}}, {TrackRecord: r{Allocations: 3, TimeToAllocate: 9}}},
		"FastestToStart":             {{}, {TrackRecord: r{Starts: 1, TimeToStart: 5}}, {TrackRecord: r{Starts: 3, TimeToStart: 9}}},
		"FastestToComplete":          {{}, {TrackRecord: r{Completions: 1, TimeToComplete: 5}}, {TrackRecord: r{Completions: 3, TimeToComplete: 9}}},
		"FastestResource":            {{}, {TrackRecord: r{Completions: 1, TimeInAll: 5}}, {TrackRecord: r{Completions: 3, TimeInAll: 9, TimeToComplete: 9}}},
		"CheapestResource":           {{}, {HourlyRate: 30}, {HourlyRate: 20}},
		"DearestResource":            {{}, {HourlyRate: 20}, {HourlyRate: 30}},
		"CheapestToAllocate": {
			{HourlyRate: 1, TrackRecord: r{Allocations: 1}},
			{HourlyRate: 10, TrackRecord: r{Allocations: 1, TimeToAllocate: 9}}, {HourlyRate: 20, TrackRecord: r{Allocations: 1, TimeToAllocate: 4}},
		},
		"CheapestStarter": {{HourlyRate: 10, TrackRecord: r{Starts: 1, TimeToStart: 9}}, {HourlyRate: 20, TrackRecord: r{Starts: 1, TimeToStart: 4}}},
		"CheapestCompleter": {
			{HourlyRate: 30, TrackRecord: r{Completions: 1, TimeToComplete: 4}}, {HourlyRate: 10, TrackRecord: r{Completions: 1, TimeToComplete: 9}},
		},
		"RiskAssessment": {
			{HourlyRate: 1, TrackRecord: r{Starts: 5, Completions: 5, QuickCompletions: 4, TimeToComplete: 5}},
			{HourlyRate: 30, TrackRecord: r{Starts: 5, Completions: 5, QuickCompletions: 5, TimeToComplete: 50}},
			{HourlyRate: 20, TrackRecord: r{Starts: 5, Completions: 5, QuickCompletions: 5, TimeToComplete: 50}},
		},
	}
	if len(rows)+1 != len(Allocators()) {
		t.Fatalf("%d allocators beside RandomChoice have a row, of %d", len(rows), len(Allocators()))
	}
	for name, candidates := range rows {
		candidates[len(candidates)-1].ID = "winner"
		for range 20 { // a pick by lot would not win them all
			if allocators[name].Pick(candidates) != "winner" {
				t.Fatalf("%s picked another", name)
			}
		}
	}
}

func TestWithNothingToGoByTheLotDecides(t *testing.T) {
	for _, name := range []string{"RandomChoice", "CheapestResource", "FastestResource", "RoundRobinByExperience"} {
		picked := map[org.ID]bool{}
		for range 100 {
			picked[allocators[name].Pick([]Candidate{{ID: "a"}, {ID: "b"}})] = true
		}
		if len(picked) != 2 {
			t.Errorf("%s picked only %v", name, picked)
		}
	}
}
