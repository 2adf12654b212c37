package cases

import (
	"bufio"
	"context"
	"io"

	"ketch/engine"
	"ketch/engine/model"
	"ketch/internal/fault"
	"ketch/internal/store"
	"ketch/resource"
	"ketch/resource/org"
)

// Format is how history is exported.
type Format string

// The formats.
const (
	XES Format = "xes" // IEEE 1849, for process mining
	CSV Format = "csv"
)

const (
	exportStep   = 200
	exportBuffer = 64 << 10
)

// logWriter writes history in one format. Its writer keeps the first error, so it reports none.
type logWriter interface {
	begin()
	beginCase(c engine.Case, process *model.Process)
	event(e Event)
	endCase()
	end()
}

// Export writes the history of the cases that match a query, the newest case first.
// It holds a few hundred entries at a time, and writes nothing if it refuses.
func (s *Service) Export(ctx context.Context, by org.Actor, q Query, format Format, w io.Writer) error {
	if err := resource.RequireCaseManager(by, "export history"); err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, exportBuffer)
	log, known := map[Format]logWriter{XES: &xesWriter{out: out}, CSV: newCSVWriter(out)}[format]
	if !known {
		return fault.Invalid("%q is not a format; use %s or %s", format, XES, CSV)
	}
	f, err := s.find(ctx, q)
	if err != nil {
		return err
	}
	var b store.Batch
	s.org.Audit(&b, by, org.Act{Action: "exported", Subject: "history as " + string(format), Detail: asJSON(q)})
	if err := s.db.Commit(ctx, &b); err != nil {
		return err
	}
	for log.begin(); !f.done(); {
		found, err := f.next(ctx, exportStep)
		for _, c := range found {
			if err == nil {
				err = s.exportCase(ctx, c, log)
			}
		}
		if err == nil {
			err = out.Flush()
		}
		if err != nil {
			return err
		}
	}
	log.end()
	return out.Flush()
}

func (s *Service) exportCase(ctx context.Context, c engine.Case, log logWriter) error {
	process, err := s.engine.Process(ctx, c.SpecificationID)
	if err != nil {
		return err
	}
	log.beginCase(c, process)
	defer log.endCase()
	for filter := (engine.HistoryFilter{}); ctx.Err() == nil; {
		entries, err := s.engine.History(ctx, c.ID, filter, exportStep)
		if err != nil {
			return err
		}
		events, err := s.name(ctx, c, entries)
		for _, event := range events {
			log.event(event)
		}
		if err != nil || len(entries) < exportStep {
			return err
		}
		filter.After = entries[exportStep-1].ID
	}
	return ctx.Err()
}
