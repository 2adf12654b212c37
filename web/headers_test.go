package web

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAClientCannotChooseItsAddressThroughAProxy(t *testing.T) {
	request := httptest.NewRequest(http.MethodGet, "/", nil)
	request.Header.Set("X-Forwarded-For", "192.0.2.1, 10.0.0.7")
	var seen string
	secured(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen = r.Header.Get("X-Forwarded-For") })).ServeHTTP(httptest.NewRecorder(), request)
	if seen != "10.0.0.7" {
		t.Errorf("handlers see %q, want only what the proxy added", seen)
	}
}

func TestHTTPSIsPinnedAlsoBehindAProxy(t *testing.T) {
	for scheme, want := range map[string]bool{"https": true, "http": false} {
		request, response := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.Header.Set("X-Forwarded-Proto", scheme)
		secured(http.NotFoundHandler()).ServeHTTP(response, request)
		if got := response.Header().Get("Strict-Transport-Security"); (got != "") != want {
			t.Errorf("over %s it is %q", scheme, got)
		}
	}
}
