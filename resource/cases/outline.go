package cases

import (
	"context"
	"slices"
	"strings"

	"ketch/engine"
	"ketch/internal/store"
	"ketch/resource"
	"ketch/resource/org"
)

// OutlinedItems is how many of its items a case has in the result of a search. Each has only its task, status and holder.
const OutlinedItems = 3

// casesPerQuery is well within SQLite's limits on the parts of a query.
const casesPerQuery = 100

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
	const ofOneCase = "SELECT * FROM (SELECT id, net, task, status, holder FROM work_items WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?) part"
	items := map[engine.CaseID][]*resource.Item{}
	for chunk := range slices.Chunk(slices.DeleteFunc(slices.Clone(found), func(c engine.Case) bool { return c.Status.Ended() }), casesPerQuery) {
		var args []any
		for _, c := range chunk {
			first, last := c.ID.Keys()
			args = append(args, first, last, OutlinedItems)
		}
		query := strings.Join(slices.Repeat([]string{ofOneCase}, len(chunk)), " UNION ALL ")
		rows, err := store.Select(ctx, s.db, func(i *resource.Item) []any { return []any{&i.ID, &i.Net, &i.Task, &i.Status, &i.Holder} }, query, args...)
		if err != nil {
			return nil, err
		}
		for _, item := range rows {
			items[item.ID.Case()] = append(items[item.ID.Case()], item)
		}
	}
	return items, nil
}
