//go:build conformance

package yawlwire_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"ketch/internal/sharedtest"
	"ketch/internal/store"
	"ketch/internal/store/storetest"
)

// TestConformanceLoadDriver runs the driver that also measures YAWL, unchanged, against the real binary.
func TestConformanceLoadDriver(t *testing.T) {
	ketch, driver := build(t, "../../cmd/server"), build(t, sharedtest.Path(t, "load"))
	storetest.EachLocation(t, func(t *testing.T, at store.Location) {
		server, url := serve(t, ketch, at)
		for _, scenario := range []string{
			"cycle -clients 8 -cases 200 -warmup 10 -launches 50",
			"backlog -clients 2 -levels 100,1100 -samples 3",
			"race -clients 8 -rounds 20",
		} {
			drive(t, exec.Command(driver, append(strings.Fields(scenario), "-url", url)...))()
		}

		ledger := filepath.Join(t.TempDir(), "ledger.jsonl")
		finish := drive(t, exec.Command(driver, "ledger", "-clients", "8", "-cases", "100000", "-time", "2m", "-file", ledger, "-url", url))
		awaitLines(t, ledger, 500)
		kill(server)
		if !finish().ServerLost {
			t.Fatal("the ledger ended before the server was killed")
		}
		_, url = serve(t, ketch, at)
		drive(t, exec.Command(driver, "audit", "-file", ledger, "-url", url))()
	})
}

func build(t *testing.T, folder string) string {
	binary := filepath.Join(t.TempDir(), "program")
	if output, err := exec.Command("go", "build", "-C", folder, "-buildvcs=false", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", folder, err, output)
	}
	return binary
}

var loopbackURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// serve starts a server, and returns once it has printed its address.
func serve(t *testing.T, binary string, at store.Location) (*exec.Cmd, string) {
	storage := []string{"--data", at.Dir}
	if at.URL != "" {
		storage = []string{"--database", at.URL}
	}
	server := exec.Command(binary, append([]string{"serve", "--listen", "127.0.0.1:0"}, storage...)...)
	server.Env, server.Stderr = append(os.Environ(), "KETCH_ADMIN_PASSWORD=YAWL"), os.Stderr
	output, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { kill(server) })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if url := loopbackURL.FindString(lines.Text()); url != "" {
			return server, url
		}
	}
	t.Fatal("the server printed no address")
	return nil, ""
}

// kill gives the server no chance to finish anything. It may have ended already.
func kill(server *exec.Cmd) {
	_ = server.Process.Kill()
	_ = server.Wait()
}

type verdict struct {
	OK         bool `json:"ok"`
	ServerLost bool `json:"server_lost"`
}

// drive starts a scenario. The function that it returns waits for the end, and fails the test unless every check held.
func drive(t *testing.T, driver *exec.Cmd) func() verdict {
	var output bytes.Buffer
	driver.Stdout = &output
	if err := driver.Start(); err != nil {
		t.Fatal(err)
	}
	return func() (v verdict) {
		err := driver.Wait()
		report := bytes.TrimSpace(output.Bytes())
		if report = report[bytes.LastIndexByte(report, '\n')+1:]; err != nil || json.Unmarshal(report, &v) != nil || !v.OK {
			t.Fatalf("%s: %v\n%s", driver.Args[1], err, &output)
		}
		t.Logf("%s", report)
		return v
	}
}

// awaitLines polls, since the file is written by another process.
func awaitLines(t *testing.T, path string, lines int) {
	deadline := time.After(time.Minute)
	for tick := time.Tick(20 * time.Millisecond); ; {
		if content, _ := os.ReadFile(path); bytes.Count(content, []byte("\n")) >= lines {
			return
		}
		select {
		case <-tick:
		case <-deadline:
			t.Fatalf("%s has fewer than %d lines", path, lines)
		}
	}
}
