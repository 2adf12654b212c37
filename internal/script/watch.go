package script

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// watch interrupts the run when it is over its time or memory, until stop is called. The time
// is its thread's own, so a busy machine fails no script. Go counts memory only for the whole
// program, so that bound is generous.
func (r *run) watch() (stop func()) {
	const interval = 10 * time.Millisecond
	runtime.LockOSThread()
	used, done := stopwatch(), make(chan struct{})
	timer := time.AfterFunc(interval, func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for limit := heapBytes() + MaxGrowth; ; {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			if used() > MaxTime {
				r.interrupt(errTooSlow)
			} else if heapBytes() > limit {
				r.interrupt(errTooHeavy)
			}
		}
	})
	return func() {
		timer.Stop()
		close(done)
		runtime.UnlockOSThread()
	}
}

func (r *run) interrupt(cause error) {
	r.interrupted.Store(&cause)
	r.vm.Interrupt(cause)
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
