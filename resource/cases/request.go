package cases

import (
	"cmp"
	"context"
	"fmt"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/internal/dom"
	"ketch/internal/store"
	"ketch/resource/org"
)

// gistBytes passes over a large input or outcome, so that a list costs the same whatever its cases hold.
const gistBytes = 64 << 10

// Requests returns the cases that the actor launched.
func (s *Service) Requests(ctx context.Context, by org.Actor, filter engine.CaseFilter, limit int) (page Page, err error) {
	filter.LaunchedBy, limit = string(by.ID), pageSize(limit)
	found, err := s.engine.Cases(ctx, filter, limit+1)
	if err != nil {
		return page, err
	}
	if len(found) > limit {
		found, page.Before = found[:limit], found[limit-1].ID
	}
	page.Cases, err = s.outline(ctx, found)
	return page, err
}

// Gist is a request with what it is about. Input and Outcome are as in Detail, but nil where they are large or damaged.
type Gist struct {
	Summary
	Input, Outcome *dom.Node
	MoreItems      int // than its outline has
}

// Gists is Requests with what each is about. It also returns the Before that continues the list.
func (s *Service) Gists(ctx context.Context, by org.Actor, filter engine.CaseFilter, limit int) ([]Gist, engine.CaseID, error) {
	page, err := s.Requests(ctx, by, filter, limit)
	if err != nil {
		return nil, 0, err
	}
	var all, completed, crowded []engine.CaseID
	for _, c := range page.Cases {
		if all = append(all, c.ID); c.Status == kernel.CaseCompleted && !s.engine.IsMirror() {
			completed = append(completed, c.ID)
		} else if len(c.Items) == OutlinedItems {
			crowded = append(crowded, c.ID)
		}
	}
	origins, originErr := s.engine.Origins(ctx, all, gistBytes)
	variables, variableErr := s.engine.SmallVariables(ctx, completed, gistBytes)
	counts, countErr := s.countItems(ctx, crowded)
	if err := cmp.Or(originErr, variableErr, countErr); err != nil {
		return nil, 0, err
	}
	gists := make([]Gist, len(page.Cases))
	for i, c := range page.Cases {
		gists[i] = Gist{Summary: c, MoreItems: max(counts[c.ID]-OutlinedItems, 0)}
		sight := Everything
		if !by.Can(org.ManageCases) {
			sight = launcherSight(origins[c.ID].Called)
		}
		if sight < Request {
			continue
		}
		gists[i].Input, _ = dom.Parse(origins[c.ID].Input) // one unreadable case must not hide the others
		if variables[c.ID] != nil {
			gists[i].Outcome, _ = s.gistOfOutcome(ctx, c.Case, variables[c.ID], sight)
		}
	}
	return gists, page.Before, nil
}

func (s *Service) gistOfOutcome(ctx context.Context, c engine.Case, variables map[string]string, sight Sight) (*dom.Node, error) {
	process, err := s.engine.Process(ctx, c.SpecificationID)
	if err != nil {
		return nil, err
	}
	output, err := engine.OutputOf(process, variables)
	if err != nil {
		return nil, err
	}
	return s.outcome(process, c, output, sight)
}

func (s *Service) countItems(ctx context.Context, ids []engine.CaseID) (map[engine.CaseID]int, error) {
	type count struct {
		id    engine.CaseID
		items int
	}
	first, last := engine.KeysSQL("c.id")
	rows, err := store.Select(ctx, s.db, func(c *count) []any { return []any{&c.id, &c.items} },
		fmt.Sprintf("SELECT id, (SELECT count(*) FROM work_items WHERE id BETWEEN %s AND %s) FROM cases c WHERE id IN ?", first, last), ids)
	counts := make(map[engine.CaseID]int, len(rows))
	for _, row := range rows {
		counts[row.id] = row.items
	}
	return counts, err
}
