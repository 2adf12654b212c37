package web

import (
	"context"
	"io"
	"net/http"

	"golang.org/x/sync/semaphore"

	"ketch/internal/memo"
	"ketch/resource/account"
)

// Some bodies must be read before their sender is known, as YAWL's carry the handle. So that
// a stranger cannot fill the memory with them, those of one network address take turns.
const (
	smallBody         = 256 << 10
	largeBodiesAtOnce = 4
)

// LargeBodiesInTurn has a request wait, once it has sent more than a small body, while others from its address have.
func LargeBodiesInTurn(next http.Handler) http.Handler {
	lines := memo.New[string, *semaphore.Weighted](1 << 12)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength < 0 || r.ContentLength > smallBody {
			line, _ := lines.Load(account.Network(r.RemoteAddr), func() (*semaphore.Weighted, error) { return semaphore.NewWeighted(largeBodiesAtOnce), nil })
			body := &bodyInLine{ReadCloser: r.Body, ctx: r.Context(), line: line}
			defer body.leave()
			r = r.WithContext(r.Context()) // a copy, because the server goes by the type of its own body
			r.Body = body
		}
		next.ServeHTTP(w, r)
	})
}

type bodyInLine struct {
	io.ReadCloser
	ctx     context.Context
	line    *semaphore.Weighted
	read    int
	hasTurn bool
}

func (b *bodyInLine) Read(p []byte) (int, error) {
	if b.read > smallBody && !b.hasTurn {
		if err := b.line.Acquire(b.ctx, 1); err != nil {
			return 0, err
		}
		b.hasTurn = true
	}
	n, err := b.ReadCloser.Read(p)
	b.read += n
	return n, err
}

func (b *bodyInLine) leave() {
	if b.hasTurn {
		b.line.Release(1)
	}
}
