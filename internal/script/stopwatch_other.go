//go:build !linux

package script

import "time"

// stopwatch measures time by the clock, where one thread cannot read another's.
func stopwatch() (elapsed func() time.Duration) {
	start := time.Now()
	return func() time.Duration { return time.Since(start) }
}
