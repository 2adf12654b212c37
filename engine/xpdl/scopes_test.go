package xpdl_test

import (
	"errors"
	"strings"
	"testing"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/internal/dom"
	"ketch/internal/fault"
	"ketch/internal/store"
	"ketch/internal/store/storetest"
)

// sees checks the variables that are visible from an open activity.
func (p *play) sees(task, want string) {
	p.t.Helper()
	data := read(p.server, p.id, func(tx *engine.Tx) (*dom.Node, error) { return tx.Data(p.id.Key(p.runs[task].ID)) })
	if got := data.Content(); got != want {
		p.t.Errorf("%s sees %s, want %s", task, got, want)
	}
}

func TestThePolicyDecidesWhichVisitsGetAnInstanceAndNotThePath(t *testing.T) {
	for policy, want := range map[kernel.InstancePolicy]string{
		kernel.InstancesAuto: "timed", kernel.InstancesAlways: "plain timed late", kernel.InstancesNever: "",
	} {
		s := newServer(t, storetest.Open(t, storetest.SQLite.New(t)), engine.Options{Instances: policy})
		s.upload(single(activity("plain"), activity("timed", deadline("SYNCHR", "1 second", "X")), activity("late"),
			flow("plain", "timed"), flow("timed", "late", "EXCEPTION")))
		p := s.play("p", []moment{{0, "finish plain", "plain | timed"}, {2, "check", "timed:expired | late"}})
		var got []string
		for _, task := range []string{"plain", "timed", "late"} {
			if p.runs[task].Activity != 0 {
				got = append(got, task)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("under %s, %v have instances, want %s", policy, got, want)
		}
		_, err := s.Upload(t.Context(), engine.Actor{}, []byte(single(activity("a", counter))))
		if refused := err != nil && strings.Contains(err.Error(), "local variable n"); refused != (policy == kernel.InstancesNever) {
			t.Errorf("under %s, a local variable gives %v", policy, err)
		}
	}
}

func TestScopesNestAndEndWithTheirVisit(t *testing.T) {
	file := single(counter, field("s", "STRING", "outer"),
		activity("b", block("inner"), deadline("SYNCHR", "100 seconds", "X")), activity("again"), flow("b", "again", "EXCEPTION"),
		activity("start", route), flow("start", "b"), flow("again", "b", "CONDITION", "true"),
		set("inner", field("n", "INTEGER", "n + 1"),
			activity("left", field("mine", "INTEGER", "n * 10")), activity("next", attribute("Ketch.Timer", "tick: notify after 150 seconds")), flow("left", "next"),
			activity("right", attribute("Ketch.Variable", "s: STRING = null"))))
	const null = `<s xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:nil="true"/>`
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		s := newServer(t, db, engine.Options{})
		s.upload(file)
		p := s.play("p", []moment{{0, "", "start | b* left right"}})
		p.sees("left", "<s>outer</s><n>2</n><mine>20</mine>")
		p.sees("right", "<n>2</n>"+null)

		p.follow(moment{0, "set-in left n=5 mine=6 fresh=7", "| b* left right"}, moment{10, "signal left", "left | b* right next"})
		p.sees("next", "<s>outer</s><fresh>7</fresh><n>5</n>")

		p.follow(moment{101, "check", "right:expired next:expired | again"}, moment{170, "check", "| again"})
		p.sees("again", "<n>1</n><s>outer</s><fresh>7</fresh>")

		p.follow(moment{170, "finish again", "again | b* left right"}, moment{270, "check", "| b* left right"})
		p.sees("left", "<s>outer</s><fresh>7</fresh><n>2</n><mine>20</mine>")
		p.follow(moment{271, "check", "left:expired right:expired | again"})
	})
}

func TestAHandleNamesOneVisitAndAnExecutionTheCurrentOne(t *testing.T) {
	s := newServer(t, storetest.Open(t, storetest.SQLite.New(t)), engine.Options{})
	s.upload(single(field("by", "STRING", ""), activity("a", update("by"), deadline("SYNCHR", "10 seconds", "X")), activity("b"),
		flow("a", "a", "CONDITION", "by == 'again'"), flow("a", "b", "EXCEPTION")))
	p := s.play("p", nil)
	first := p.runs["a"].Activity
	p.follow(moment{0, "signal a by=again", "a | a"})
	if won := lostTo(s.signal(p.id, first, "stale")); won != "completion" {
		t.Errorf("a stale handle lost to %s", won)
	}
	if err := s.signal(p.id, 999, "unknown"); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("an unknown handle gives %v", err)
	}
	p.sees("a", "<by>again</by>")

	signalRoot := func(tx *engine.Tx) error { return tx.SignalExecution(tx.Root(), nil) }
	err := s.command(p.id, signalRoot)
	if blocked, ok := errors.AsType[*kernel.BlockedError](err); !ok || blocked.Activity != p.runs["a"].Activity {
		t.Errorf("the blocked execution gives %v", err)
	}
	p.follow(moment{11, "check", "a:expired | b"})
	if err := s.command(p.id, signalRoot); err != nil {
		t.Fatal(err)
	}
	p.follow(moment{11, "", "b case:completed |"})
}
