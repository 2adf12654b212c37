package api

func (s *server) routeItems() {
	t := topic{s, "Work items"}
	handle(t, "POST /items/{id}/start", "startItem", "Take an item and start it", func(c *call, in *onItem) (created, error) {
		_, err := s.Work.Take(c.ctx, c.by, in.Item)
		return created{in.Item.String()}, err
	})
}
