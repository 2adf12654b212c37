package metrics

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// routeKey holds a place for the route, which only the routers further in know.
type routeKey struct{}

// Measure times each request. Labels are patterns and never paths, which are countless and can hold a token.
func (m *Metrics) Measure(next http.Handler) http.Handler {
	durations := m.add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "ketch_http_request_duration_seconds", Help: "Time to answer a request.",
		Buckets: []float64{.001, .005, .025, .1, .25, 1, 5},
	}, []string{"route", "method", "code"})
	timed := promhttp.InstrumentHandlerDuration(durations, next,
		promhttp.WithLabelFromCtx("route", func(ctx context.Context) string { return *ctx.Value(routeKey{}).(*string) }))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		timed.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), routeKey{}, new("other"))))
	})
}

// NameRoute is Echo middleware that has a request counted under the pattern that it matched.
func NameRoute(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		name(c.Request(), c.Path())
		return next(c)
	}
}

// Named has a handler's requests counted under one route, unless it names a closer one.
func Named(route string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name(r, route)
		next.ServeHTTP(w, r)
	})
}

func name(r *http.Request, route string) {
	if place, measured := r.Context().Value(routeKey{}).(*string); measured && route != "" {
		*place = route
	}
}
