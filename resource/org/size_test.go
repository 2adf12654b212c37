package org_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"ketch/internal/store"
	"ketch/resource/org"
)

// namesakes returns a .ybkp file of people who are all called Alexandra, one in a hundred of them Wu.
func namesakes(people int) []byte {
	var file strings.Builder
	for i := range people {
		fmt.Fprintf(&file, `<participant id="PA-%d"><userid>u%[1]d</userid><firstname>Alexandra</firstname><lastname>%s</lastname>
			<email/><description/><notes/><roles/><positions/><capabilities/></participant>`, i, map[bool]string{true: "Wu", false: "Smith"}[i%100 == 0])
	}
	return []byte("<orgdata><participants>" + file.String() + "</participants></orgdata>")
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAnImportDoesNotHoldAllItsRowsAtOnce(t *testing.T) {
	const people, bytesEach = 10_000, 1400
	f, file := onSQLite(t), namesakes(people)
	before, most, statements := liveBytes(), 0, 0
	defer f.db.Observe(func(store.Statement) {
		if statements++; statements%10 == 1 {
			most = max(most, liveBytes()-before)
		}
	})()
	same(t, "added", must(f.Import(t.Context(), org.System, file)).Added[org.KindParticipant], people)
	if most > people*bytesEach {
		t.Errorf("the import held %d bytes for each person, want at most %d", most/people, bytesEach)
	}
}

func TestASearchWalksItsRarestWord(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		must(f.Import(t.Context(), org.System, namesakes(500)))
		var walked []string
		defer f.db.Observe(func(s store.Statement) {
			if strings.Contains(s.SQL, "t.previous") {
				walked = append(walked, strings.Fields(s.Args[1].(string))[0])
			}
		})()
		first := must(f.PickPeople(t.Context(), org.System, org.Query{Text: "alexandra w wu", Limit: 3}))
		rest := must(f.PickPeople(t.Context(), org.System, org.Query{Text: "alexandra w wu", After: first.Next}))
		same(t, "found", len(first.Items)+len(rest.Items), 5)
		same(t, "the words walked", walked, []string{"wu", "wu"})
	})
}
