package account

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"ketch/internal/clock"
	"ketch/internal/fault"
	"ketch/internal/memo"
	"ketch/resource/org"
)

// allowance is how many failures pass freely, and how far apart attempts are after that.
type allowance struct {
	free     int
	interval time.Duration
}

var (
	perUserAndSource = allowance{10, 5 * time.Second}
	perUser          = allowance{30, 5 * time.Second}
	perAddress       = allowance{100, 500 * time.Millisecond}
	// grace is how often an address may fail for a user before guesses from elsewhere count against it.
	grace = allowance{5, 5 * time.Minute}
)

// maxWaiting is how many attempts may wait at a gate that is slowing them.
const maxWaiting = 8

var errTooManyAttempts = fault.TooOften("there have been too many failed attempts to sign in from your network; try again in a few minutes")

// source is where an attempt comes from.
type source struct {
	address string
	// known names a browser or a session that has shown the user's password before. No stranger shares it.
	known string
}

// throttle slows guessing. It makes attempts wait their turn and locks no
// account. An attempt is held up only by failures from its own source. It
// treats users that do not exist like those that do.
type throttle struct {
	clock clock.Clock
	gates *memo.Cache[string, *gate]
}

func newThrottle(c clock.Clock) *throttle { return &throttle{c, memo.New[string, *gate](1 << 15)} }

// gate counts the failures of a user, an address or both.
type gate struct {
	allowance
	turn    chan struct{}
	waiting atomic.Int32
	// forgiven is when the failures so far will have been forgiven, at one for each interval.
	forgiven atomic.Int64
	trusted  atomic.Bool // the right password has come this way
}

func (t *throttle) gate(key string, a allowance) *gate {
	g, _ := t.gates.Load(key, func() (*gate, error) { return &gate{allowance: a, turn: make(chan struct{}, 1)}, nil })
	return g
}

// opens is when the next attempt may be made.
func (g *gate) opens() time.Time {
	return time.UnixMilli(g.forgiven.Load()).Add(-time.Duration(g.free-1) * g.interval)
}

// fail counts a failure. Attempts that ran together never close the gate for more than one interval.
func (g *gate) fail(now time.Time) {
	interval, limit := g.interval.Milliseconds(), now.Add(time.Duration(g.free)*g.interval).UnixMilli()
	for {
		old := g.forgiven.Load()
		if g.forgiven.CompareAndSwap(old, min(max(old, now.UnixMilli())+interval, limit)) {
			return
		}
	}
}

// attempt runs check when its turn has come, and counts a wrong password.
func (t *throttle) attempt(ctx context.Context, user string, from source, check func() (bool, error)) (bool, error) {
	user, address := sha256Text(org.UserKey(user)), Network(from.address)
	pair := user + " " + cmp.Or(from.known, address)
	own := t.gate(pair, perUserAndSource)
	if err := t.enter(ctx, own); err != nil {
		return false, err
	}
	defer own.leave()
	byUser, byAddress, spared := t.gate(user, perUser), t.gate(" "+address, perAddress), t.gate("grace "+pair, grace)
	counted := []*gate{own, byUser, byAddress}
	var shared []*gate
	switch {
	case from.known != "" || own.trusted.Load():
	case spared.slowing(t.clock.Now()):
		shared = []*gate{byAddress, byUser}
	default:
		shared, counted = []*gate{byAddress}, append(counted, spared)
	}
	for _, g := range shared {
		if g.slowing(t.clock.Now()) {
			if err := t.enter(ctx, g); err != nil {
				return false, err
			}
			defer g.leave()
		}
	}
	right, err := check()
	if right {
		own.trusted.Store(true)
	} else if err == nil {
		for _, g := range counted {
			g.fail(t.clock.Now())
		}
	}
	return right, err
}

// slowing reports whether the free failures are used up, or attempts are already in line.
func (g *gate) slowing(now time.Time) bool { return g.opens().After(now) || g.waiting.Load() > 0 }

// enter waits for the gate's turn, and then for it to open.
func (t *throttle) enter(ctx context.Context, g *gate) error {
	g.waiting.Add(1)
	select {
	case g.turn <- struct{}{}:
		g.waiting.Add(-1)
	case <-ctx.Done():
		g.waiting.Add(-1)
		return ctx.Err()
	}
	now := t.clock.Now()
	wait := min(g.opens().Sub(now), g.interval) // bounded even if the clock has been put back
	if wait <= 0 {
		return nil
	}
	// The oldest of a long line give way, so that a newcomer's wait stays short.
	err := errTooManyAttempts
	if g.waiting.Load() < maxWaiting {
		select {
		case <-t.clock.At(now.Add(wait)):
			return nil
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	g.leave()
	return err
}

func (g *gate) leave() { <-g.turn }
