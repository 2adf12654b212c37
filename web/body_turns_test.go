package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestLargeBodiesFromOneAddressTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var whole atomic.Int32
		answer := make(chan struct{})
		handler := LargeBodiesInTurn(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if _, err := io.Copy(io.Discard, r.Body); err == nil {
				whole.Add(1)
			}
			<-answer
		}))
		post := func(address string, size int, want int32) {
			t.Helper()
			request := httptest.NewRequest(http.MethodPost, "/", io.MultiReader(strings.NewReader(strings.Repeat("x", size))))
			request.RemoteAddr = address + ":1"
			go handler.ServeHTTP(httptest.NewRecorder(), request)
			if synctest.Wait(); whole.Load() != want {
				t.Errorf("after %d bytes from %s, %d bodies were read, want %d", size, address, whole.Load(), want)
			}
		}
		for i := range int32(6) {
			post("192.0.2.1", 2*smallBody, min(i+1, 4))
		}
		post("192.0.2.1", smallBody, 5)
		post("192.0.2.2", 2*smallBody, 6)
		close(answer)
		if synctest.Wait(); whole.Load() != 8 {
			t.Errorf("in the end %d bodies were read, want 8", whole.Load())
		}
	})
}
