package api

import (
	"strconv"

	"ketch/engine"
	"ketch/resource/cases"
	"ketch/resource/org"
)

func (s *server) routeBulk(t topic) {
	handle(t, "POST /bulk/preview", "previewBulk", "Count what an action on the cases of a search would change", func(c *call, in *bulkOrder) (preview, error) {
		order, err := in.order()
		if err != nil {
			return preview{}, err
		}
		p, err := s.Cases.Preview(c.ctx, c.by, order)
		return preview{p.Cases, p.Items, p.AtLeast, textOf(p.Before)}, err
	})
	handle(t, "POST /bulk", "startBulk", "Carry out an action on the cases of a search, in the background", func(c *call, in *struct {
		bulkOrder
		Before ref `json:"before" doc:"From the preview. It keeps out the cases that were launched since"`
	}) (created, error) {
		order, err := in.order()
		if err == nil {
			order.Query.Before, err = engine.ParseCaseID(string(in.Before))
		}
		if err != nil {
			return created{}, err
		}
		id, err := s.Cases.StartBulk(c.ctx, c.by, order)
		return created{strconv.FormatInt(id, 10)}, err
	})
	handle(t, "GET /bulk/{id}", "getBulk", "Get the progress of a bulk action", func(c *call, in *onNumbered) (bulkRun, error) {
		return answer(func(run *cases.BulkRun) bulkRun {
			return bulkRun{run.Running(), run.Progress.Done, run.Progress.Refused, each(run.Progress.Refusals, refusalOf)}
		})(s.Cases.BulkRun(c.ctx, c.by, in.ID))
	})
	do(t, "POST /bulk/{id}/stop", "stopBulk", "Stop a bulk action; what it has done stays done", func(c *call, in *onNumbered) error {
		return s.Cases.StopBulk(c.ctx, c.by, in.ID)
	})
}

type bulkOrder struct {
	caseQuery
	Action cases.Action `json:"action" enum:"suspend,resume,cancel,reassign"`
	Holder org.ID       `json:"holder,omitzero" doc:"To reassign only this participant's items"`
	To     org.ID       `json:"to,omitzero" doc:"Who gets the items that are reassigned"`
}

func (b *bulkOrder) order() (cases.Order, error) {
	query, err := b.query()
	return cases.Order{Action: b.Action, Query: query, From: b.Holder, To: b.To}, err
}

type preview struct {
	Cases   int    `json:"cases"`
	Items   int    `json:"items"`
	AtLeast bool   `json:"atLeast" doc:"Counting stopped before the end"`
	Before  string `json:"before,omitzero"`
}

type bulkRun struct {
	Running  bool      `json:"running"`
	Done     int       `json:"done"`
	Refused  int       `json:"refused"`
	Refusals []refusal `json:"refusals" doc:"The first hundred"`
}

type refusal struct {
	Case string `json:"case"`
	Why  string `json:"why"`
}

func refusalOf(r cases.Refusal) refusal { return refusal{r.Case.String(), r.Why} }
