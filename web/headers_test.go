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
