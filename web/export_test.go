package web

// Route is an entry of the route table, for the tests that walk it.
type Route struct {
	Method, Path string
	Restricted   bool // to administrators, or to those with a privilege
}

// Routes lists every route of a server.
func Routes(config Config) (routes []Route) {
	for _, r := range newServer(config).routes {
		routes = append(routes, Route{r.method, r.path, r.access.admin || r.access.privilege != 0})
	}
	return routes
}
