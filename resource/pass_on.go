package resource

import (
	"context"

	"ketch/engine"
	"ketch/resource/org"
)

// PassOn is Delegate or Reallocate, as op says, for YAWL's worklist clients. The
// holder needs the task's privilege as ever. The client chooses the recipient,
// so an administrative one may name anyone, as it could by reassigning the item.
func (s *Service) PassOn(ctx context.Context, by org.Actor, key engine.Key, op Operation, to org.ID) error {
	if by.Via != nil && by.Via.Admin {
		if err := s.act(ctx, by, key, op, func(*turn, *job) error { return nil }); err != nil {
			return err
		}
		holder := *by.Participant
		holder.Admin = true
		by.Participant = &holder
	}
	if op == OpDelegate {
		return s.Delegate(ctx, by, key, to)
	}
	return s.Reallocate(ctx, by, key, to, op == OpReallocate)
}
