package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"time"

	"ketch/engine"
	"ketch/internal/dom"
	"ketch/internal/fault"
	"ketch/internal/store"
	"ketch/internal/xquery"
	"ketch/resource"
	"ketch/resource/org"
)

const (
	// FormPath is where a custom form calls back, followed by its token and its item's id.
	FormPath     = "/customform"
	formLifetime = 12 * time.Hour
)

var errFormToken = fault.Unauthenticated("this form's link has ended; open the form again from the work item")

// OpenForm returns the address of a started item's custom form, with a token
// that is good for that item alone. Base is where the form can reach Ketch.
func (s *Service) OpenForm(ctx context.Context, by org.Actor, key engine.Key, base string) (string, error) {
	view, err := s.work.Item(ctx, by, key)
	switch {
	case err != nil:
		return "", err
	case view.Model.CustomForm == "":
		return "", fault.NotFound("%s has no form of its own", view.TaskName)
	case !view.Allows(resource.OpSave):
		return "", fault.Conflict("start %s before you open its form", view.TaskName)
	}
	address, err := s.formAddress(ctx, key.Case(), view.Model.CustomForm)
	if err != nil {
		return "", err
	}
	token, now := rand.Text(), s.clock.Now()
	var b store.Batch
	b.Exec("DELETE FROM form_tokens WHERE expires <= ?", store.At(now))
	b.Exec("INSERT INTO form_tokens (token_hash, item_id, participant_id, expires) VALUES (?, ?, ?, ?)", hashOf(token), key, by.ID, store.At(now.Add(formLifetime)))

	callback := base + FormPath + "/" + token + "/" + url.PathEscape(view.YAWLID) + "/"
	added := url.Values{"workitem": {view.YAWLID}, "participantid": {string(by.ID)}, "handle": {token}, "callback": {callback}, "source": {callback + "return"}}
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+added.Encode(), "&")
	return address.String(), s.db.Commit(ctx, &b)
}

var placeholder = regexp.MustCompile(`\$?\{[^{}]*\}`)

// formAddress fills each {query} from the case's data. A value stays one piece of the address.
func (s *Service) formAddress(ctx context.Context, id engine.CaseID, template string) (*url.URL, error) {
	data, err := s.Data(ctx, org.System, id.String())
	if err != nil {
		return nil, err
	}
	filled := placeholder.ReplaceAllStringFunc(template, func(source string) string {
		value, failure := evaluate(strings.Trim(source, "${}"), data, s.clock.Now())
		err = errors.Join(err, failure)
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
	if err != nil {
		return nil, fault.Invalid("the address of the task's form cannot be filled in: %v", err)
	}
	address, err := url.Parse(strings.TrimSpace(filled))
	if err != nil || !isWebAddress(address) {
		return nil, fault.Invalid("the address of the task's form must begin with http:// or https:// and a host")
	}
	return address, nil
}

func evaluate(source string, data *dom.Node, now time.Time) (string, error) {
	query, err := xquery.Compile(source)
	if err != nil {
		return "", err
	}
	result, err := query.Eval(dom.NewDocument(data.Clone()), xquery.Env{Now: now})
	if len(result) == 0 {
		return "", err
	}
	return result[0].String(), err
}

// FormGrant is what a custom form's token stands for.
type FormGrant struct {
	Actor org.Actor
	Item  engine.Key
}

// AuthenticateForm returns the grant of a token. What it allows ends when its person no longer holds the item.
func (s *Service) AuthenticateForm(ctx context.Context, token string) (FormGrant, error) {
	var row struct {
		ItemID        engine.Key
		ParticipantID org.ID
	}
	err := s.db.Read(ctx).Raw("SELECT item_id, participant_id FROM form_tokens WHERE token_hash = ? AND expires > ?", hashOf(token), store.At(s.clock.Now())).Scan(&row).Error
	if err != nil {
		return FormGrant{}, err
	}
	people, err := s.org.Participants(ctx, []org.ID{row.ParticipantID})
	if len(people) == 0 {
		return FormGrant{}, cmp.Or(err, errFormToken)
	}
	// The form is someone else's program, so it gets none of an administrator's rights, such as to hidden values.
	person := *people[0]
	person.Admin, person.Privileges = false, org.DefaultPrivileges
	return FormGrant{org.Actor{Participant: &person}, row.ItemID}, err
}

func hashOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
