package web

import (
	"context"

	"ketch/engine"
	"ketch/internal/dom"
	"ketch/resource"
	"ketch/resource/org"
	"ketch/templates"
)

const (
	requestsPath    = "/requests"
	requestsPerPage = 20
)

func (s *server) routeRequests() {
	s.get("/requests/new", participants, s.listLaunchable).inMenu(workMenu, 20, templates.Link{Label: "Start a request", Icon: "circle-plus", Key: "g n"})
	s.get("/requests/new/:id", participants, s.launch)
	s.upload("/requests/new/:id", participants, s.launch)
	s.get(requestsPath, participants, s.listRequests).inMenu(workMenu, 30, templates.Link{Label: "My requests", Icon: "send", Key: "g r"})
}

func (s *server) listLaunchable(c *request) error {
	launchable, err := s.Work.Launchable(c.ctx, c.actor)
	if err != nil {
		return err
	}
	return c.render(templates.LaunchablePage(launchable, c.actor.Can(org.ManageCases)))
}

func (s *server) launch(c *request) error {
	id, err := engine.ParseSpecID(c.param("id"))
	if err != nil {
		return err
	}
	form, err := s.Work.LaunchForm(c.ctx, c.actor, id)
	if err != nil {
		return err
	}
	process, err := s.Work.Process(c.ctx, c.actor, id)
	if err != nil {
		return err
	}
	page := templates.BlankForm{
		Heading: templates.Heading{Title: process.Name, Lead: process.Documentation, Back: templates.Link{Label: "Start a request", Path: "/requests/new"}},
		Button:  "Launch",
	}
	return s.serveBlankForm(c, form, page, blankAction{
		run: func(ctx context.Context, input *dom.Node) error {
			_, err := s.Work.Launch(ctx, c.actor, id, input)
			return err
		},
		done: func(launched engine.CaseID) error {
			return c.done(requestsPath, "Your request is under way as case %s.", launched)
		},
	})
}

func (s *server) listRequests(c *request) error {
	before, _ := engine.ParseCaseID(c.query("after")) // anything else is the first page
	requests, before, err := s.Cases.Gists(c.ctx, c.actor, engine.CaseFilter{Before: before}, requestsPerPage)
	if err != nil {
		return err
	}
	var items []resource.Row
	for _, request := range requests {
		items = append(items, request.Items...)
	}
	offers, err := s.offersOf(c, items)
	if err != nil {
		return err
	}
	var next string
	if before != 0 {
		next = before.String()
	}
	return c.render(templates.RequestsPage(requests, offers, next))
}
