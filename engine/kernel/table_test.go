package kernel

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
)

func TestATableIsAMapWhoseCopiesStayAsTheyWere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table Table[int]
	want, copies := map[string]int{}, map[*Table[int]]map[string]int{}
	for step := range 6000 {
		id, value := fmt.Sprintf(`<"%d`, random.IntN(300)), random.IntN(4)
		if step%3000 > 1000 { // it empties
			value = 0
		}
		if want[id] = value; value == 0 {
			delete(want, id)
		}
		if table.set(id, value); table.Get(id) != value || table.Len() != len(want) {
			t.Fatalf("step %d: %s is %d of %d entries, want %d of %d", step, id, table.Get(id), table.Len(), value, len(want))
		}
		if step%50 != 0 {
			continue
		}
		copies[new(table)] = maps.Clone(want)
		got, _ := json.Marshal(table)
		if asMap, _ := json.Marshal(want); string(got) != string(asMap) {
			t.Fatalf("step %d: %s, want %s", step, got, asMap)
		}
		if step%200 == 0 {
			if err := json.Unmarshal(got, &table); err != nil {
				t.Fatal(err)
			}
		}
	}
	for kept, want := range copies {
		if got := maps.Collect(kept.All()); !maps.Equal(got, want) {
			t.Fatalf("a copy became %v, from %v", got, want)
		}
	}
}
