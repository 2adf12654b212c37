package web

import (
	"slices"
	"strings"

	"ketch/resource"
	"ketch/resource/cache"
	"ketch/resource/org"
	"ketch/templates"
)

const mostAddresseesNamed = 3

// offersOf names the people, roles and groups that offered items are addressed to.
func (s *server) offersOf(c *request, rows []resource.Row) (templates.Offers, error) {
	offers := templates.Offers{}
	for _, row := range rows {
		if row.Status != cache.Offered {
			continue
		}
		var rule org.Rule
		var err error
		if row.Audience != 0 {
			if rule, err = s.Directory.RuleOf(c.ctx, row.Audience); err != nil {
				return nil, err
			}
		}
		ids := slices.Concat(row.Named, rule.Participants, rule.Roles, rule.DirectRoles, rule.Groups, rule.Positions)
		names, err := s.namesOf(c, ids[:min(len(ids), mostAddresseesNamed)])
		if err != nil {
			return nil, err
		}
		if len(ids) > len(names) {
			names = append(names, "others")
		}
		if rule.Administrators {
			names = append(names, "an administrator")
		}
		if rule.Everyone {
			names = []string{"anyone"}
		}
		offers[row.ID] = strings.Join(names, " or ")
	}
	return offers, nil
}
