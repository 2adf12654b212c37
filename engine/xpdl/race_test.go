package xpdl_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/internal/store"
	"ketch/internal/store/storetest"
)

// contest waits in one activity, which a signal or its deadline ends.
var contest = single(field("by", "STRING", "nobody"),
	activity("wait", update("by"), field("note", "STRING", "kept"), deadline("SYNCHR", "10 seconds", "LATE")), activity("signalled"), activity("late"),
	flow("wait", "signalled"), flow("wait", "late", "EXCEPTION", "LATE"))

// replicas returns two engines on one database, so that no lock in memory decides a race.
func replicas(t *testing.T, db *store.DB) [2]*server {
	pair := [2]*server{newServer(t, db, engine.Options{}), newServer(t, db, engine.Options{})}
	pair[0].upload(contest)
	return pair
}

func (s *server) signal(id engine.CaseID, activity kernel.ID, by string) error {
	return s.command(id, func(tx *engine.Tx) error {
		return tx.SignalActivityInstance(id.Key(activity), values([]string{"by=" + by}))
	})
}

// outcome tells where a case of contest waits, and who wrote its variable.
func (s *server) outcome(id engine.CaseID) (outcome string, err error) {
	err = s.command(id, func(tx *engine.Tx) error {
		runs, runsErr := tx.LiveRuns()
		data, dataErr := tx.Data(tx.Root())
		outcome = data.Child("by").Text()
		for _, run := range runs {
			outcome += " " + run.Task.Task
		}
		return errors.Join(runsErr, dataErr)
	})
	return outcome, err
}

// inParallel calls do for each number below n, some at a time.
func inParallel(t testing.TB, n int, do func(i int) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(16)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

// launchMany launches cases of p, and returns them with the activity instance that each waits in.
func (s *server) launchMany(n int) ([]engine.CaseID, kernel.ID) {
	cases := make([]engine.CaseID, n)
	inParallel(s.t, n, func(i int) (err error) {
		cases[i], err = s.Launch(s.t.Context(), s.processes["p"], engine.Actor{}, nil, nil)
		return err
	})
	return cases, s.liveRuns(cases[0])[0].Activity
}

// both runs two things at once, started in either order.
func both(turn int, racers [2]func() error) (results [2]error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		results[turn%2] = racers[turn%2]()
	}()
	results[1-turn%2] = racers[1-turn%2]()
	<-done
	return results
}

func lostTo(err error) string {
	if closed, ok := errors.AsType[*kernel.ClosedError](err); ok {
		return closed.Won()
	}
	return fmt.Sprint(err)
}

func raceTimersAndSignals(t *testing.T, races int) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		pair := replicas(t, db)
		cases, activity := pair[0].launchMany(races)
		pair[0].clock.Advance(time.Minute)
		pair[1].clock.Advance(time.Minute)
		var timerWins atomic.Int64
		inParallel(t, races, func(i int) error {
			var fired []engine.Deadline
			signaller, checker := pair[i/2%2], pair[i/4%2] // on one replica and on two
			results := both(i, [2]func() error{
				func() error { return signaller.signal(cases[i], activity, "signal") },
				func() (err error) { fired, err = checker.CheckCases(t.Context(), cases[i]); return err },
			})
			outcome, err := signaller.outcome(cases[i])
			got := fmt.Sprint(outcome, "; fired ", len(fired), "; lost to ", lostTo(results[0]))
			if got != "signal signalled; fired 0; lost to <nil>" && got != "nobody late; fired 1; lost to deadline" {
				return fmt.Errorf("case %d: %s", cases[i], got)
			}
			timerWins.Add(int64(len(fired)))
			return errors.Join(err, results[1])
		})
		t.Logf("the timer won %d of %d races", timerWins.Load(), races)
	})
}

func TestATimerAndASignalHaveOneWinner(t *testing.T) { raceTimersAndSignals(t, 200) }

func TestOfTwoSignalsOneSucceeds(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		pair := replicas(t, db)
		cases, activity := pair[0].launchMany(100)
		inParallel(t, len(cases), func(i int) error {
			results := both(i, [2]func() error{
				func() error { return pair[0].signal(cases[i], activity, "first") },
				func() error { return pair[1].signal(cases[i], activity, "second") },
			})
			outcome, err := pair[0].outcome(cases[i])
			got := fmt.Sprint(outcome, " ", lostTo(results[0]), " ", lostTo(results[1]))
			if got != "first signalled <nil> completion" && got != "second signalled completion <nil>" {
				return fmt.Errorf("case %d: %s", cases[i], got)
			}
			return err
		})
	})
}

func TestInstancesLocalsAndDueTimesSurviveARestart(t *testing.T) {
	storetest.EachLocation(t, func(t *testing.T, at store.Location) {
		db := storetest.Open(t, at)
		before := newServer(t, db, engine.Options{})
		before.upload(contest)
		p := before.play("p", nil)
		instance := p.id.Key(p.runs["wait"].Activity)
		restart := func() {
			if err := db.Close(); err != nil {
				t.Fatal(err)
			}
			db = storetest.Open(t, at)
			p.server = newServer(t, db, engine.Options{})
		}
		if err := p.command(p.id, func(tx *engine.Tx) error { return tx.SetVariables(instance, values([]string{"note=changed"})) }); err != nil {
			t.Fatal(err)
		}
		restart()
		locals := read(p.server, p.id, func(tx *engine.Tx) ([]kernel.Variable, error) { return tx.Variables(instance) })
		if len(locals) != 1 || locals[0].XML != "<note>changed</note>" {
			t.Errorf("the locals are %v", locals)
		}
		p.follow(moment{10, "check", "| wait"})
		restart()
		p.follow(moment{60, "check", "wait:expired | late"})
		restart()
		p.follow(moment{61, "check", "| late"}, moment{61, "signal wait", "!was ended by its deadline LATE"})
	})
}
