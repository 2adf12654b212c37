package web

import (
	"ketch/static"
)

func (s *server) routeStatic() {
	s.get(static.Prefix+"*", staticFiles, func(c *request) error {
		if !static.Serve(c.Response(), c.Request(), c.param("*")) {
			return noSuchPage(c)
		}
		return nil
	})
}
