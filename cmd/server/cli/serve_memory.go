package cli

import (
	"context"
	"runtime"
	"runtime/debug"
	"time"
)

const (
	// garbageRoom is how much garbage may gather between collections, beyond the size of the live heap.
	garbageRoom = 32 << 20
	// returnInterval is how soon a server that has gone quiet gives that memory back.
	returnInterval = 15 * time.Second
)

// spaceCollections keeps a server whose live heap is a few megabytes from collecting many times a second, until ctx ends.
// Go has no setting for a least heap, and a higher GOGC would also multiply the peak of a large import. So the room is one
// allocation that counts as live. Made before anything has been freed, it is never touched and takes no memory.
func spaceCollections(ctx context.Context) {
	room := make([]byte, garbageRoom)
	go func() {
		defer runtime.KeepAlive(room)
		for tick := time.Tick(returnInterval); ; debug.FreeOSMemory() {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
		}
	}()
}
