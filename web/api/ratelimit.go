package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"ketch/resource/org"
)

const (
	defaultRate  = 5000
	burstSeconds = 10
	ratedCallers = 10_000
)

// admit refuses an account that calls faster than the limit. Each replica counts for itself.
func (s *server) admit(c echo.Context, caller org.ID) error {
	limiter, err := s.limiters.Load(caller, func() (*rate.Limiter, error) {
		return rate.NewLimiter(rate.Limit(s.Rate), s.Rate*burstSeconds), nil
	})
	if err != nil || limiter.AllowN(s.Clock.Now(), 1) {
		return err
	}
	c.Response().Header().Set("Retry-After", "1")
	return refuse(http.StatusTooManyRequests, "an account may make %d calls a second; try again in a moment", s.Rate)
}
