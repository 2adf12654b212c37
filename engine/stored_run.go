package engine

import (
	"context"

	"ketch/engine/kernel"
	"ketch/internal/fault"
)

// StoredRun reads a run as it was last committed. Within a command that is how
// it stood before, which YAWL's announcements tell beside how it stands now.
func (e *Engine) StoredRun(ctx context.Context, key Key) (*kernel.Run, error) {
	var state string
	if err := e.db.Read(ctx).Raw("SELECT state FROM runs WHERE id = ?", key).Scan(&state).Error; err != nil {
		return nil, err
	}
	if state == "" {
		return nil, fault.NotFound("there is no work item %s", key)
	}
	return decode[kernel.Run](storedRecord{key, state})
}
