package script

/*
#include <pthread.h>
#include <time.h>

static clockid_t threadClock(void) {
	clockid_t clock = CLOCK_MONOTONIC;
	pthread_getcpuclockid(pthread_self(), &clock);
	return clock;
}
*/
import "C"

import (
	"time"

	"golang.org/x/sys/unix"
)

// stopwatch measures the processor time of the calling thread. Any goroutine may read it.
func stopwatch() (elapsed func() time.Duration) {
	clock := int32(C.threadClock())
	read := func() time.Duration {
		var now unix.Timespec
		_ = unix.ClockGettime(clock, &now) // fails only once the thread has ended
		return time.Duration(now.Nano())
	}
	start := read()
	return func() time.Duration { return read() - start }
}
