package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"

	"ketch/engine"
	"ketch/forms"
	"ketch/internal/dom"
	"ketch/templates"
)

// A blankAction is the command that a blank form gives, and what follows it.
type blankAction struct {
	run  func(context.Context, *dom.Node) error
	done func(engine.CaseID) error
}

// serveBlankForm shows a generated form that has no stored draft, and acts on a valid post: once, however often it is sent.
func (s *server) serveBlankForm(c *request, form *forms.Form, page templates.BlankForm, action blankAction) error {
	page.Copy = cmp.Or(c.field(templates.CopyField), rand.Text())
	key := c.postKey(page.Copy)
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
			var id engine.CaseID
			id, _, cause = s.Keys.Once(c.ctx, c.actor, key, nil, func(ctx context.Context) error { return action.run(ctx, output) })
			if cause == nil {
				return action.done(id)
			}
		}
	}
	status := http.StatusOK
	if cause != nil {
		status, page.Refusal = c.formRefusal(cause)
	}
	return c.renderStatus(status, templates.BlankFormPage(page))
}

// postKey is the same for two posts of one copy of a form with the same values and files.
func (c *request) postKey(copyID string) string {
	typed := maps.Clone(c.form())
	typed.Del(templates.CSRFField) // it changes with a new sign-in
	hash := sha256.New()
	fmt.Fprintf(hash, "%q%q%q", c.Request().URL.Path, copyID, typed.Encode())
	for _, file := range c.files {
		fmt.Fprintf(hash, "%q%x", file.Field, sha256.Sum256(file.Content))
	}
	return fmt.Sprintf("form %x", hash.Sum(nil))
}
