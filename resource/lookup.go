package resource

import (
	"context"

	"ketch/resource/org"
)

// Lookup is Find for anyone: it returns as much of the item as the actor may see.
func (s *Service) Lookup(ctx context.Context, by org.Actor, yawlID string) (*Item, error) {
	item, err := s.Find(ctx, org.System, yawlID)
	if err != nil || by.Admin {
		return item, err
	}
	view, err := s.view(ctx, by, item)
	if err != nil {
		return nil, err
	}
	return view.Item, nil
}
