package yawlwire_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
)

// listener is a custom service on loopback. It answers 404 under /missing, and redirects under /moved.
type listener struct {
	URL string

	mu     sync.Mutex
	posts  []url.Values
	status int // of its answers to posts; 0 for 200
}

func newListener(t *testing.T) *listener {
	l := &listener{}
	server := httptest.NewServer(l)
	t.Cleanup(server.Close)
	l.URL = server.URL
	return l
}

func (l *listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case strings.HasPrefix(r.URL.Path, "/missing"):
		http.NotFound(w, r)
	case strings.HasPrefix(r.URL.Path, "/moved") && r.Method == http.MethodPost:
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	case r.Method != http.MethodPost:
	case l.status != 0:
		w.WriteHeader(l.status)
	case r.ParseForm() == nil:
		l.posts = append(l.posts, r.PostForm)
	}
}

func (l *listener) answerWith(status int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.status = status
}

// take returns the posts that it has accepted since the last call.
func (l *listener) take() []url.Values {
	l.mu.Lock()
	defer l.mu.Unlock()
	posts := l.posts
	l.posts = nil
	return posts
}
