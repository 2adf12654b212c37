package cases

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ketch/engine"
	"ketch/internal/store"
	"ketch/resource"
	"ketch/resource/org"
)

// OutlinedItems is how many of its items a case has in a list. Each has only its task, its status and who has it or is offered it.
const OutlinedItems = 3

// outline summarises a page of cases with one query, however many items they have.
func (s *Service) outline(ctx context.Context, found []engine.Case) ([]Summary, error) {
	items, err := s.firstItems(ctx, found)
	if err != nil {
		return nil, err
	}
	var people []org.ID
	for _, c := range found {
		people = append(people, org.ID(c.LaunchedBy))
		for _, item := range items[c.ID] {
			people = append(people, item.Holder)
		}
	}
	names, err := s.namesOf(ctx, people)
	if err != nil {
		return nil, err
	}
	summaries := make([]Summary, len(found))
	for i, c := range found {
		process, err := s.engine.Process(ctx, c.SpecificationID)
		if err != nil {
			return nil, err
		}
		summaries[i] = Summary{Case: c, Process: process.Name, ProcessVersion: process.Key.Version, Launcher: names[org.ID(c.LaunchedBy)]}
		for _, item := range items[c.ID] {
			row := resource.Row{Item: item, Process: process.Name, TaskName: taskName(process, item.TaskRef), HolderName: names[item.Holder]}
			summaries[i].Items = append(summaries[i].Items, row)
		}
	}
	return summaries, nil
}

func (s *Service) firstItems(ctx context.Context, found []engine.Case) (map[engine.CaseID][]*resource.Item, error) {
	first, last := engine.KeysSQL("c.id")
	rows, err := store.Select(ctx, s.db, func(i *resource.Item) []any {
		return []any{&i.ID, &i.Net, &i.Task, &i.Status, &i.Holder, &i.Audience, &i.Named}
	},
		fmt.Sprintf(`SELECT w.id, net, task, w.status, holder, audience, named FROM cases c CROSS JOIN work_items w WHERE c.id IN ? AND w.id BETWEEN %s
			AND coalesce((SELECT id FROM work_items WHERE id BETWEEN %[1]s AND %s ORDER BY id LIMIT 1 OFFSET %d), %[2]s)`, first, last, OutlinedItems-1),
		idsOf(slices.DeleteFunc(slices.Clone(found), func(c engine.Case) bool { return c.Status.Ended() })))
	slices.SortFunc(rows, func(a, b *resource.Item) int { return cmp.Compare(a.ID, b.ID) })
	items := map[engine.CaseID][]*resource.Item{}
	for _, item := range rows {
		items[item.ID.Case()] = append(items[item.ID.Case()], item)
	}
	return items, err
}
