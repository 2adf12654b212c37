package account

import (
	"time"

	"golang.org/x/time/rate"

	"ketch/internal/memo"
)

// RequestLimit rations, for each network address, requests that anyone may make.
type RequestLimit struct {
	burst    int
	interval time.Duration
	limiters *memo.Cache[string, *rate.Limiter]
}

// NewRequestLimit allows a burst of requests, and then one for each interval.
func NewRequestLimit(burst int, interval time.Duration) *RequestLimit {
	return &RequestLimit{burst, interval, memo.New[string, *rate.Limiter](1 << 14)}
}

// Allow counts a request, and reports whether it is within the limit.
func (l *RequestLimit) Allow(remoteAddr string, now time.Time) bool {
	limiter, _ := l.limiters.Load(network(remoteAddr), func() (*rate.Limiter, error) {
		return rate.NewLimiter(rate.Every(l.interval), l.burst), nil
	})
	return limiter.AllowN(now, 1)
}
