package mail_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"ketch/cmd/server/app/apptest"
	"ketch/internal/fault"
	"ketch/resource/org"
	"ketch/web/webtest"
)

var linkPath = regexp.MustCompile(`/set-password/(\w+)`)

func (s *site) forgot(who string) *webtest.Page {
	s.t.Helper()
	page := webtest.NewClient(s.t, s.URL).Get("/login").Follow("Forgot your password?").Submit("Send me a link", url.Values{"user": {who}})
	s.Settle()
	return page
}

func (s *site) setPassword(m received, password string) {
	s.t.Helper()
	webtest.NewClient(s.t, s.URL).Get(linkPath.FindString(m.text)).
		Submit("Set password", url.Values{"password": {password}, "repeated_password": {password}}).OK()
}

func (s *site) newcomer(user, email string) {
	person := org.NewParticipant(user)
	person.Email = email
	_, err := s.Org.CreateParticipant(s.t.Context(), s.Admin, person)
	s.Must(err)
}

func TestForgottenPassword(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.clerk("ann")
		s.newcomer("sso", "sso@example.org")
		unknown := s.forgot("nobody").OK().Text()
		for _, who := range []string{"sso", "admin", " ANN ", "Ann@Example.org"} {
			if answer := s.forgot(who).OK().Text(); answer != unknown {
				t.Errorf("the answer for %q is %q, and for nobody %q", who, answer, unknown)
			}
		}
		links := s.office.want("ann: Set a new password", "ann: Set a new password")
		webtest.SignIn(t, s.URL, "ann", apptest.Password)
		s.setPassword(links[0], "a new one that is long")
		webtest.SignIn(t, s.URL, "ann", "a new one that is long")
		webtest.NewClient(t, s.URL).Get(linkPath.FindString(links[1].text)).Is(http.StatusNotFound)
	})
}

func TestForgottenPasswordLinksAreRationedAndShortLived(t *testing.T) {
	s := newSite(t)
	s.clerk("ann")
	for range 10 {
		s.forgot("ann").OK()
	}
	s.forgot("nobody").Has("too many requests")
	first := s.office.want("ann", "ann", "ann")[0]
	s.Advance(time.Hour)
	webtest.NewClient(t, s.URL).Get(linkPath.FindString(first.text)).Is(http.StatusNotFound)
	s.forgot("ann").OK()
	s.office.want("ann")
}

func TestALinkThatIsRefusedLeavesNoToken(t *testing.T) {
	s := newSite(t)
	s.clerk("ann")
	tokens := make(chan string, 1)
	s.office.screenWith(func(m received) error {
		link := linkPath.FindStringSubmatch(m.text)
		tokens <- link[1]
		return &smtp.SMTPError{Code: 554, Message: "suspicious link " + link[0]}
	})
	s.forgot("ann")
	token, incident := <-tokens, s.incident("suspicious link")
	if strings.Contains(fmt.Sprint(incident), token) {
		t.Errorf("the token stands in %+v", incident)
	}
	if _, err := s.Accounts.LinkOwner(t.Context(), token); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("the refused link gives %v", err)
	}
}

func TestInvitations(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		ann := s.clerk("ann")
		s.newcomer("bob", "bob@example.org")
		s.newcomer("cy", "")
		if _, err := s.Mail.InviteNewPeople(t.Context(), ann); !errors.Is(err, fault.ErrForbidden) || !errors.Is(s.Mail.Invite(t.Context(), ann, ann.ID), fault.ErrForbidden) {
			t.Errorf("a clerk's invitation gives %v", err)
		}
		page := webtest.SignIn(t, s.URL, "admin", apptest.Password).Get("/admin/invitations")
		page.Submit("Invite new people", nil).OK().Has("on their way to 1 person")
		s.Settle()
		invitation := s.office.want("bob: Your account in Ketch")[0]
		page.Submit("Invite new people", nil).Has("link that still works")
		page.Submit("Send invitation", url.Values{"person": {"cy"}}).Has("has no email address")
		page.Submit("Send invitation", url.Values{"person": {"ann"}}).OK()
		s.Advance(6 * 24 * time.Hour)
		s.office.want("ann: Your account in Ketch")
		s.setPassword(invitation, "bob's own password")
	})
}
