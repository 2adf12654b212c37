package web

import (
	"net/http"

	"ketch/forms"
	"ketch/internal/dom"
	"ketch/templates"
)

// serveBlankForm shows a generated form that has no stored draft, and hands a
// valid post to submit, which says where to go next and with what message.
func (s *server) serveBlankForm(c *request, form *forms.Form, page templates.BlankForm, submit func(*dom.Node) (path, message string, err error)) error {
	typed, cause, err := s.typedWithFiles(c)
	if err != nil {
		return err
	}
	if page.Sheet, err = s.Work.Fill(c.ctx, form, typed); err != nil {
		return err
	}
	linkDocuments(c, page.Sheet, 0)
	page.Reader = c.actor.ID
	if cause == nil && !page.Sheet.Acted() && (page.Sheet.Decided() || c.field(templates.ThenField) == templates.ThenComplete) {
		var output *dom.Node
		if output, cause = page.Sheet.Output(); cause == nil {
			var path, message string
			if path, message, cause = submit(output); cause == nil {
				return c.done(path, "%s", message)
			}
		}
	}
	status := http.StatusOK
	if cause != nil {
		status, page.Refusal = c.formRefusal(cause)
	}
	return c.renderStatus(status, templates.BlankFormPage(page))
}
