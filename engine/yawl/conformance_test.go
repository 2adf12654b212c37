//go:build conformance

package yawl_test

import (
	"os"
	"strings"
	"testing"

	"ketch/engine/model"
	"ketch/engine/yawl"
	"ketch/internal/dom"
	"ketch/internal/sharedtest"
)

func readFile(file []byte) (model.Report, error) {
	root, err := dom.ParseFile(file)
	if err != nil {
		return model.Report{}, err
	}
	report := yawl.Read(root)
	return report, report.Err()
}

func TestConformanceVerdicts(t *testing.T) {
	rows := strings.Split(strings.TrimRight(string(sharedtest.Read(t, "yawl", "verdicts.tsv")), "\n"), "\n")[1:]
	manual, err := os.ReadFile("../../docs/yawl.md")
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, row := range rows {
		fields := strings.Split(row, "\t")
		file, verdict := fields[0], fields[1]
		_, err := readFile(sharedtest.Read(t, "yawl", "specs", file))
		switch {
		case verdict == "loads" && err != nil:
			t.Errorf("%s loads in YAWL, but:\n%v", file, err)
		case verdict == "refused" && err == nil && !strings.Contains(string(manual), "`"+file+"`"):
			t.Errorf("%s loads and docs/yawl.md does not say why, but YAWL says: %s", file, fields[2])
		case err != nil:
			t.Logf("%s\n\tYAWL:  %s\n\tKetch: %s", file, fields[2], strings.SplitN(err.Error(), "\n", 2)[0])
		}
		counts[verdict]++
	}
	if counts["loads"] == 0 || counts["refused"] == 0 {
		t.Fatalf("verdicts.tsv has only %v", counts)
	}
	t.Log(counts)
}

func TestConformanceSourceLoadsAlone(t *testing.T) {
	for _, file := range sharedtest.Find(t, "yawl/specs", ".yawl", ".xml") {
		report, _ := readFile(sharedtest.Read(t, file))
		for _, process := range report.Processes {
			again, err := readFile([]byte(process.Source))
			if err != nil || len(again.Processes) != 1 || again.Processes[0].Source != process.Source {
				t.Errorf("%s: the source of %s does not read back as itself: %v", file, process.Name, err)
			}
		}
	}
}

func BenchmarkReadOrderFulfilment(b *testing.B) {
	file := sharedtest.Read(b, "yawl", "specs", "yawlfoundation__yawl", "orderfulfillment.yawl")
	for b.Loop() {
		if _, err := readFile(file); err != nil {
			b.Fatal(err)
		}
	}
}
