package web

import (
	"ketch/resource/org"
	"ketch/templates"
)

func (s *server) routePeople() {
	s.get("/people/suggestions", participants, s.suggestPeople)
}

func (s *server) suggestPeople(c *request) error {
	found, err := s.Directory.PickPeople(c.ctx, c.actor, org.Query{Text: c.query(c.query("field")), Limit: 10})
	if err != nil {
		return err
	}
	var options []templates.Option
	for _, person := range found.Items {
		options = append(options, templates.Option{Value: person.UserID, Label: person.Name})
	}
	return c.render(templates.Suggestions(options))
}

// person returns whom a posted PeoplePicker names.
func (c *request) person(field string) (org.Person, error) {
	return c.server.Directory.ResolvePerson(c.ctx, c.actor, c.field(field))
}
