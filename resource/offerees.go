package resource

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"ketch/resource/org"
)

// address makes an offer the item's own. A named person who is away gives way to their substitute.
func (t *turn) address(j *job, o *offer) (err error) {
	j.Audience, j.Named = 0, nil
	if o.hasAudience() {
		if j.Audience, err = t.org.Audience(t.ctx, o.rule); err != nil {
			return err
		}
	}
	if len(o.named) == 0 {
		return nil
	}
	people, err := t.org.Participants(t.ctx, o.named)
	if err != nil {
		return err
	}
	away, err := t.org.Unavailable(t.ctx, t.c.Now())
	if err != nil {
		return err
	}
	for _, person := range people {
		id := person.ID
		if away(id) && !j.Excludes(id) {
			if id, err = t.org.SubstituteFor(t.ctx, id, t.c.Now()); err != nil {
				return err
			}
		}
		if id != "" && !away(id) && !j.Excludes(id) {
			j.Named = j.Named.With(id)
		}
	}
	return nil
}

// offerees yields everyone who may take an item as it is addressed. Asking only for the first costs the same for any audience.
func (s *Service) offerees(ctx context.Context, item *Item, now time.Time) (iter.Seq[org.ID], error) {
	var members []org.ID
	named, err := s.org.Participants(ctx, item.Named) // those who have not left
	if err != nil {
		return nil, err
	}
	away, err := s.org.Unavailable(ctx, now)
	if err == nil && item.Audience != 0 {
		members, err = s.org.Members(ctx, item.Audience)
	}
	return func(yield func(org.ID) bool) {
		for _, person := range named {
			if !item.Excludes(person.ID) && !yield(person.ID) {
				return
			}
		}
		for _, person := range members {
			if !item.Excludes(person) && !away(person) && !slices.Contains(item.Named, person) && !yield(person) {
				return
			}
		}
	}, err
}

// addresses reports whether an item's offer, past or present, reaches a person.
func (s *Service) addresses(ctx context.Context, item *Item, person org.ID, now time.Time) (bool, error) {
	if item.Excludes(person) {
		return false, nil
	}
	if slices.Contains(item.Named, person) {
		return true, nil
	}
	if item.Audience == 0 {
		return false, nil
	}
	away, err := s.org.Unavailable(ctx, now)
	if err != nil || away(person) {
		return false, err
	}
	members, err := s.org.Members(ctx, item.Audience)
	_, isMember := slices.BinarySearch(members, person)
	return isMember, err
}

func isEmpty(people iter.Seq[org.ID]) bool {
	for range people {
		return false
	}
	return true
}

// whyNobody says why an addressed item has no offeree.
func (t *turn) whyNobody(j *job, o *offer) (string, error) {
	missing, err := t.org.Missing(t.ctx, slices.Concat(o.named, o.rule.Roles, o.rule.Groups, o.rule.Positions))
	if err != nil {
		return "", err
	}
	reasons := o.gaps
	if len(missing) > 0 {
		reasons = append(reasons, "the specification names roles or people that this organisation does not have; map them on the specification's page")
	}
	var members []org.ID
	if j.Audience != 0 {
		if members, err = t.org.Members(t.ctx, j.Audience); err != nil {
			return "", err
		}
	}
	switch named := len(members) + len(o.named) - len(missing); {
	case named > 0:
		return reasonNobodyPresent, nil
	case len(reasons) > 0:
	case j.plan.Familiar != "":
		reasons = append(reasons, o.why+", and nobody has")
	case o.hasAudience():
		reasons = append(reasons, "nobody has the roles and meets the filters that the task asks for")
	default:
		reasons = append(reasons, "the task names nobody")
	}
	return strings.Join(reasons, "; "), nil
}
