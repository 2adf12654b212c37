package mail

import (
	"strings"
	"testing"
)

func TestTLSIsRequiredOffLoopback(t *testing.T) {
	for address, want := range map[string]Security{
		"mail.example.org:25": StartTLS, "mail.example.org:465": Implicit, "192.0.2.1:587": StartTLS, "localhost:25": Plain, "[::1]:25": Plain,
	} {
		if server, err := NewServer(Settings{Address: address, From: "a@example.org"}); err != nil || server.settings.Security != want {
			t.Errorf("%s: got %+v, %v, want %s", address, server, err, want)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for words, settings := range map[string]Settings{
		"a host and a port": {Address: "smtp://ketch:secret@mail.example.org:587", From: "a@example.org"},
		"the sender":        {Address: "mail.example.org:587"},
		"without TLS":       {Address: "mail.example.org:25", From: "a@example.org", Security: Plain, User: "ketch", Password: "secret"},
	} {
		if _, err := NewServer(settings); err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
