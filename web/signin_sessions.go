package web

import "ketch/templates"

func (s *server) showSessions(c *request) error {
	visits, err := s.Accounts.Visits(c.ctx, c.session)
	if err != nil {
		return err
	}
	return c.render(templates.SessionsPage(visits))
}

func (s *server) endSessions(c *request) error {
	if err := s.Accounts.SignOutEverywhere(c.ctx, c.actor, c.actor.ID); err != nil {
		return err
	}
	c.clearCookie(sessionCookie)
	return c.done("/login", "Your sessions, links and API tokens have ended.")
}
