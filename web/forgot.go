package web

import (
	"github.com/a-h/templ"

	"ketch/templates"
)

func (s *server) showForgot(c *request) error { return c.render(templates.ForgotPage("", "")) }

func (s *server) forgot(c *request) error {
	if err := s.Mail.ForgotPassword(c.ctx, c.field("user"), c.RealIP()); err != nil {
		return c.refuse(err, func(reason string) templ.Component { return templates.ForgotPage(c.field("user"), reason) })
	}
	return c.done("/login", "If that is an account with a password and an email address, a link is on its way.")
}
