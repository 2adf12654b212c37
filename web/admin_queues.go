package web

import (
	"context"
	"time"

	"ketch/resource"
	"ketch/templates"
)

// resyncPatience is how long the Resync button waits before it shows progress instead of a report.
const resyncPatience = 10 * time.Second

func (s *server) routeAdminQueues() {
	s.get("/admin/queues", administrators, s.showAdminQueues).inMenu(adminMenu, 10, templates.Link{Label: "Administration Queues", Icon: "list-checks"})
	s.post("/admin/queues/resync", administrators, s.resync)
	s.get("/admin/queues/resync", administrators, s.showResync)
	s.get("/admin/caches", administrators, s.showCaches).inMenu(adminMenu, 90, templates.Link{Label: "Caches", Icon: "database"})
}

func (s *server) showAdminQueues(c *request) error {
	tabs := []resource.QueueName{resource.UnofferedQueue, resource.WorklistedQueue}
	page, err := s.queuePage(c, tabs)
	if err != nil {
		return err
	}
	if page.Offers, err = s.offersOf(c, page.Rows); err != nil {
		return err
	}
	return c.render(templates.AdminQueuesPage(page))
}

// resync runs to its end even if the reader leaves.
func (s *server) resync(c *request) error {
	var report resource.ResyncReport
	finished := make(chan error, 1)
	ctx, actor := context.WithoutCancel(c.ctx), c.actor
	go func() {
		var err error
		if report, err = s.Work.Resync(ctx, actor); err != nil {
			s.Log.Error("a resync failed", "error", err)
		}
		finished <- err
	}()
	select {
	case <-s.Clock.At(s.Clock.Now().Add(resyncPatience)):
		return c.redirect("/admin/queues/resync")
	case err := <-finished:
		if err != nil {
			return err
		}
		return c.render(templates.ResyncPage(report))
	}
}

func (s *server) showResync(c *request) error {
	report, err := s.Work.ResyncProgress(c.actor)
	if err != nil {
		return err
	}
	if report.StartedAt.IsZero() {
		return c.redirect("/admin/queues")
	}
	if report.Running {
		c.Response().Header().Set("Refresh", "2")
	}
	return c.render(templates.ResyncPage(report))
}

func (s *server) showCaches(c *request) error {
	stats, err := s.Work.CacheStats(c.actor)
	if err != nil {
		return err
	}
	return c.render(templates.CachesPage(stats))
}
