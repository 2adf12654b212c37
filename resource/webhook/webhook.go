// Package webhook tells other programs what happens in cases, by signed calls
// to the URLs that an administrator registered. Events leave from the outbox,
// in order for each case. They name things, and carry none of a case's data.
package webhook

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"ketch/engine"
	"ketch/internal/clock"
	"ketch/internal/fault"
	"ketch/internal/outbox"
	"ketch/internal/store"
	"ketch/resource/cache"
	"ketch/resource/org"
)

const (
	mostHooks  = 50
	longestURL = 2000
	attempts   = 16 // the outbox spreads them over about ten hours
	timeout    = 15 * time.Second

	messageKind outbox.Kind = "webhook"
	changed     store.Topic = "webhooks"
)

// Hook is a registered URL and what it is told.
type Hook struct {
	ID        int64
	URL       string
	Events    cache.List[EventType] `gorm:"type:text"` // none for all
	Process   string                // a process's identifier; empty for all
	CreatedAt store.Time
}

// Service is safe for concurrent use.
type Service struct {
	db     *store.DB
	clock  clock.Clock
	outbox *outbox.Outbox
	org    *org.Directory
	client *http.Client

	stale  <-chan struct{}
	mu     sync.Mutex
	hooks  []Hook
	loaded bool
}

// New returns a service that observes an engine.
func New(db *store.DB, clock clock.Clock, box *outbox.Outbox, e *engine.Engine, directory *org.Directory) *Service {
	// A redirect would lead to a URL that nobody registered.
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	s := &Service{db: db, clock: clock, outbox: box, org: directory, client: client}
	s.stale, _ = db.Signals.Subscribe(changed) // for as long as the database is open
	box.Register(messageKind, outbox.Handler{Handle: s.deliver, Attempts: attempts, Timeout: timeout})
	e.Observe(s.announce)
	return s
}

// List returns the hooks, without their secrets.
func (s *Service) List(ctx context.Context, by org.Actor) ([]Hook, error) {
	if err := by.RequireAdmin("manage webhooks"); err != nil {
		return nil, err
	}
	return s.read(ctx)
}

func (s *Service) read(ctx context.Context) (hooks []Hook, err error) {
	err = s.db.Read(ctx).Raw("SELECT id, url, events, process, created_at FROM webhooks ORDER BY id").Scan(&hooks).Error
	return hooks, err
}

// current returns the hooks from memory, so that commands need no statement for them.
func (s *Service) current(ctx context.Context) (_ []Hook, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.stale:
		s.loaded = false
	default:
	}
	if !s.loaded {
		s.hooks, err = s.read(ctx)
		s.loaded = err == nil
	}
	return s.hooks, err
}

// Register adds a hook with the URL, Events and Process of wanted. Its secret is returned this once.
func (s *Service) Register(ctx context.Context, by org.Actor, wanted Hook) (hook Hook, secret string, err error) {
	existing, err := s.List(ctx, by)
	if err != nil {
		return Hook{}, "", err
	}
	if len(existing) >= mostHooks {
		return Hook{}, "", fault.Limit("there can be at most %d webhooks; remove one first", mostHooks)
	}
	hook = Hook{URL: strings.TrimSpace(wanted.URL), Events: wanted.Events, Process: wanted.Process, CreatedAt: store.At(s.clock.Now())}
	if err := hook.check(); err != nil {
		return Hook{}, "", err
	}
	if hook.ID, err = s.db.NextID(ctx, "webhooks"); err != nil {
		return Hook{}, "", err
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	secret = secretPrefix + base64.StdEncoding.EncodeToString(key)
	return hook, secret, s.change(ctx, by, "registered a webhook at", hook,
		"INSERT INTO webhooks (id, url, events, process, secret, created_at) VALUES (?, ?, ?, ?, ?, ?)",
		hook.ID, hook.URL, hook.Events.JSON(), hook.Process, secret, hook.CreatedAt)
}

func (h Hook) check() error {
	switch target, err := url.Parse(h.URL); {
	case err != nil || target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "" || len(h.URL) > longestURL:
		return fault.Invalid("a webhook needs an http or https URL of at most %d bytes", longestURL)
	case target.User != nil:
		return fault.Invalid("a webhook's URL may not hold a user name or password; have the receiver check the signature")
	}
	for _, event := range h.Events {
		if !slices.Contains(EventTypes, event) {
			return fault.Invalid("there is no event %q; the events are %v", event, EventTypes)
		}
	}
	return nil
}

// Remove ends a hook. Events that are still waiting for it are dropped.
func (s *Service) Remove(ctx context.Context, by org.Actor, id int64) error {
	hook, err := s.find(ctx, by, id)
	if err != nil {
		return err
	}
	return s.change(ctx, by, "removed the webhook at", hook, "DELETE FROM webhooks WHERE id = ?", id)
}

func (s *Service) find(ctx context.Context, by org.Actor, id int64) (Hook, error) {
	hooks, err := s.List(ctx, by)
	if err != nil {
		return Hook{}, err
	}
	if i := slices.IndexFunc(hooks, func(h Hook) bool { return h.ID == id }); i >= 0 {
		return hooks[i], nil
	}
	return Hook{}, fault.NotFound("there is no webhook %d", id)
}

func (s *Service) change(ctx context.Context, by org.Actor, action string, hook Hook, sql string, args ...any) error {
	var b store.Batch
	b.Exec(sql, args...)
	s.org.Audit(&b, by, org.Act{Action: action, Subject: hostOf(hook.URL)})
	b.After(func() { s.db.Signals.Publish(changed) })
	return s.db.Commit(ctx, &b)
}

// hostOf names a receiver in logs and messages. The rest of its URL is often a secret of the receiver's.
func hostOf(address string) string {
	target, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return target.Host
}
