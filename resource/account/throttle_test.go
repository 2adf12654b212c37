package account

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ketch/internal/clock"
)

// try makes an attempt and returns how long it waited, by the test's own time.
func try(t *testing.T, th *throttle, user, address string, right bool) time.Duration {
	t.Helper()
	start := time.Now()
	got, err := th.attempt(t.Context(), user, address, func() (bool, error) { return right, nil })
	if got != right || err != nil {
		t.Fatalf("got %v, %v, want %v", got, err, right)
	}
	return time.Since(start)
}

func TestGuessingIsSlowedAndLocksNobodyOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		th, start := newThrottle(clock.System{}), time.Now()
		for i := range 110 {
			try(t, th, "ANN", fmt.Sprintf("[2001:db8::%x]:%d", i, i), false)
		}
		if took := time.Since(start); took != 500*time.Second {
			t.Errorf("110 guesses from one network took %v, want 500 s", took)
		}
		if waited := try(t, th, "ann", here, true); waited != 0 {
			t.Errorf("ann waited %v elsewhere", waited)
		}
		if waited := try(t, th, "ann", "2001:db8::1", true); waited != 5*time.Second {
			t.Errorf("ann waited %v beside the stranger, want one turn", waited)
		}
	})
}

func TestSpreadGuessingIsSlowed(t *testing.T) {
	for name, guess := range map[string]func(i int) (user, address string){
		"many users":     func(i int) (string, string) { return fmt.Sprint(i), here },
		"many addresses": func(i int) (string, string) { return "ann", fmt.Sprint("198.51.100.", i%50) },
	} {
		synctest.Test(t, func(t *testing.T) {
			th, start := newThrottle(clock.System{}), time.Now()
			try(t, th, "bob", here, true)
			for i := range 300 {
				user, address := guess(i)
				try(t, th, user, address, false)
			}
			if took := time.Since(start); took < 100*time.Second {
				t.Errorf("%s: 300 guesses took only %v", name, took)
			}
			if waited := try(t, th, "bob", here, true); waited != 0 {
				t.Errorf("%s: bob waited %v where he has signed in before", name, waited)
			}
		})
	}
}

func TestGuessesAtOnceTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		th, start := newThrottle(clock.System{}), time.Now()
		var guesses sync.WaitGroup
		var early, refused atomic.Int32
		for range 200 {
			guesses.Go(func() {
				_, err := th.attempt(t.Context(), "ann", here, func() (bool, error) {
					if <-time.After(30 * time.Millisecond); time.Since(start) < 4*time.Second {
						early.Add(1)
					}
					return false, nil
				})
				if errors.Is(err, errTooManyAttempts) {
					refused.Add(1)
				}
			})
		}
		guesses.Wait()
		if early.Load() != 10 || refused.Load() != 200-10-maxWaiting {
			t.Errorf("%d guesses passed freely and %d were refused", early.Load(), refused.Load())
		}
	})
}
