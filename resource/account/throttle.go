package account

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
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
	perUserAndAddress = allowance{10, 5 * time.Second}
	perUser           = allowance{30, 5 * time.Second}
	perAddress        = allowance{100, 500 * time.Millisecond}
)

// maxWaiting is how many attempts may wait at a gate that is slowing them.
const maxWaiting = 8

var errTooManyAttempts = fault.Limit("there have been too many failed attempts to sign in; try again in a minute")

// throttle slows guessing. It makes attempts wait their turn and locks no
// account, so the right password still works while a stranger guesses. It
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
func (t *throttle) attempt(ctx context.Context, user, remoteAddr string, check func() (bool, error)) (bool, error) {
	user, address := sha256Text(org.UserKey(user)), network(remoteAddr)
	pair, byUser, byAddress := t.gate(user+" "+address, perUserAndAddress), t.gate(user, perUser), t.gate(" "+address, perAddress)
	if err := t.enter(ctx, pair); err != nil {
		return false, err
	}
	defer pair.leave()
	var wider []*gate
	if !pair.trusted.Load() {
		wider = append(wider, byAddress)
		// A first try from an address is not held up by what others have tried on the user.
		if pair.forgiven.Load() != 0 {
			wider = append(wider, byUser)
		}
	}
	for _, g := range wider {
		if g.slowing(t.clock.Now()) {
			if err := t.enter(ctx, g); err != nil {
				return false, err
			}
			defer g.leave()
		}
	}
	right, err := check()
	if right {
		pair.trusted.Store(true)
	} else if err == nil {
		slog.Info("a sign-in failed", "address", address)
		for _, g := range []*gate{pair, byUser, byAddress} {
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

// network drops an address's port and, for IPv6, the part that one machine can change at will.
func network(remoteAddr string) string {
	if host, _, err := net.SplitHostPort(remoteAddr); err == nil {
		remoteAddr = host
	}
	address, err := netip.ParseAddr(remoteAddr)
	if err != nil {
		return "unknown"
	}
	if address = address.Unmap(); address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
