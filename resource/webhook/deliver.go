package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"ketch/internal/fault"
	"ketch/internal/outbox"
	"ketch/resource/org"
)

const secretPrefix = "whsec_"

// Ping sends a hook an event of the type "ping" at once, and says why it did not arrive.
func (s *Service) Ping(ctx context.Context, by org.Actor, id int64) error {
	if _, err := s.find(ctx, by, id); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := s.send(ctx, delivery{id, Event{ID: "ping-" + rand.Text(), Type: "ping", Timestamp: s.clock.Now()}}); err != nil {
		return fault.Conflict("%w", err)
	}
	return nil
}

func (s *Service) deliver(ctx context.Context, m outbox.Message) error {
	var d delivery
	if err := json.Unmarshal([]byte(m.Payload), &d); err != nil {
		return err
	}
	return s.send(ctx, d)
}

// send reads the hook from the database, so that nothing goes to one that any replica has removed.
func (s *Service) send(ctx context.Context, d delivery) error {
	var to struct{ URL, Secret string }
	if err := s.db.Read(ctx).Raw("SELECT url, secret FROM webhooks WHERE id = ?", d.Hook).Scan(&to).Error; err != nil || to.URL == "" {
		return err
	}
	request, err := s.signedRequest(ctx, to.URL, to.Secret, d.Event)
	if err != nil {
		return err
	}
	response, err := s.client.Do(request)
	if err != nil {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err // without the URL
		}
		return fmt.Errorf("webhook %d at %s could not be reached: %w", d.Hook, hostOf(to.URL), err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4096) // so that the connection can be used again
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("webhook %d at %s answered with status %d", d.Hook, hostOf(to.URL), response.StatusCode)
	}
	return nil
}

// signedRequest follows the Standard Webhooks specification.
func (s *Service) signedRequest(ctx context.Context, address, secret string, event Event) (*http.Request, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, secretPrefix))
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	sent := strconv.FormatInt(s.clock.Now().Unix(), 10)
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", event.ID, sent, body)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Ketch")
	request.Header.Set("Webhook-Id", event.ID)
	request.Header.Set("Webhook-Timestamp", sent)
	request.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return request, nil
}
