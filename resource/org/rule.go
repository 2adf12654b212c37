package org

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Rule describes a set of people: those whom any field names, narrowed by every filter.
type Rule struct {
	Everyone       bool     `json:"everyone,omitempty"`
	Administrators bool     `json:"administrators,omitempty"`
	Participants   []ID     `json:"participants,omitempty"`
	Roles          []ID     `json:"roles,omitempty"` // with their sub-roles
	DirectRoles    []ID     `json:"directRoles,omitempty"`
	Groups         []ID     `json:"groups,omitempty"` // with the groups beneath them
	Positions      []ID     `json:"positions,omitempty"`
	Filters        []Filter `json:"filters,omitempty"`
}

// Filter keeps the people who have the capabilities, positions or groups that it names.
type Filter struct {
	Kind Kind `json:"kind"`
	// Expression is names joined by & and |, read from left to right.
	Expression string `json:"expression"`
}

var (
	quoteOperators   = strings.NewReplacer("&", `\&`, "|", `\|`)
	unquoteOperators = strings.NewReplacer(`\&`, "&", `\|`, "|")
	operandPattern   = regexp.MustCompile(`([&|])((?:\\[&|]|[^&|])*)`)
)

// QuoteName makes text, such as a variable's value, count as one name within a filter's expression.
func QuoteName(name string) string { return quoteOperators.Replace(name) + " " }

// canonical writes a rule so that equal rules have equal text.
func (r Rule) canonical() (string, error) {
	r.Participants, r.Roles, r.DirectRoles = sortedSet(r.Participants), sortedSet(r.Roles), sortedSet(r.DirectRoles)
	r.Groups, r.Positions = sortedSet(r.Groups), sortedSet(r.Positions)
	text, err := json.Marshal(r)
	return string(text), err
}

// matcher is a rule that is ready to judge many people.
type matcher struct {
	Rule
	operands [][]operand // of each filter
}

type operand struct {
	and  bool
	name nameKey
}

func (r Rule) matcher() *matcher {
	m := &matcher{Rule: r}
	m.Participants = sortedSet(r.Participants)
	for _, filter := range r.Filters {
		var operands []operand
		for _, found := range operandPattern.FindAllStringSubmatch("|"+filter.Expression, -1) {
			operands = append(operands, operand{found[1] == "&", keyOf(filter.Kind, unquoteOperators.Replace(found[2]))})
		}
		m.operands = append(m.operands, operands)
	}
	return m
}

// ground is the part of a rule that takes a person in. The zero value is none.
type ground struct {
	words string
	trait *trait
}

func (m *matcher) ground(p *profile) ground {
	if _, named := slices.BinarySearch(m.Participants, p.id); named {
		return ground{words: "is named"}
	}
	for i := range p.traits {
		t := &p.traits[i]
		switch t.Kind {
		case KindRole:
			if slices.Contains(m.Roles, t.ID) || t.through == nil && slices.Contains(m.DirectRoles, t.ID) {
				return ground{"has the role", t}
			}
		case KindPosition:
			if slices.Contains(m.Positions, t.ID) {
				return ground{"holds the position", t}
			}
		case KindGroup:
			if slices.Contains(m.Groups, t.ID) {
				return ground{"is in the group", t}
			}
		}
	}
	switch {
	case m.Administrators && p.admin:
		return ground{words: "is an administrator"}
	case m.Everyone:
		return ground{words: "is included, as everyone is"}
	}
	return ground{}
}

// failedFilter returns the first filter that a person does not pass, or nil.
func (m *matcher) failedFilter(p *profile) *Filter {
	for i, operands := range m.operands {
		passes := false
		for _, o := range operands {
			if has := p.has(o.name); o.and {
				passes = passes && has
			} else {
				passes = passes || has
			}
		}
		if !passes {
			return &m.Filters[i]
		}
	}
	return nil
}

func (m *matcher) matches(p *profile) bool {
	return m.ground(p).words != "" && m.failedFilter(p) == nil
}

// Matches reports whether a rule takes a person in, and says why or why not in
// words that read on from the person's name: "has the role Clerk".
func (d *Directory) Matches(ctx context.Context, rule Rule, person ID) (ok bool, why string, err error) {
	profiles, err := loadMany(d.cache.Load().profiles, []ID{person}, func(missing []ID) (map[ID]*profile, error) {
		return newProfileReader(d.db.Read(ctx)).read(missing)
	})
	if err != nil {
		return false, "", err
	}
	p, m := profiles[0], rule.matcher()
	if p == nil {
		return false, "is not in the organisation", nil
	}
	g := m.ground(p)
	if g.words == "" {
		why, err = d.describeOutsider(ctx, rule)
		return false, why, err
	}
	why = g.words
	if g.trait != nil {
		why += " " + g.trait.String()
	}
	if failed := m.failedFilter(p); failed != nil {
		return false, why + ", but does not meet " + failed.describe(), nil
	}
	for _, filter := range rule.Filters {
		why += " and meets " + filter.describe()
	}
	return true, why, nil
}

func (f Filter) describe() string {
	return fmt.Sprintf("the %s filter “%s”", f.Kind.Noun(), strings.TrimSpace(unquoteOperators.Replace(f.Expression)))
}

func (d *Directory) describeOutsider(ctx context.Context, r Rule) (string, error) {
	names, err := d.Names(ctx, slices.Concat(r.Roles, r.DirectRoles, r.Positions, r.Groups))
	var lacks differences
	list := func(words string, ids []ID) {
		var listed []string
		for _, id := range ids {
			name, known := names[id]
			if !known {
				name = string(id) + " (unknown here)"
			}
			listed = append(listed, name)
		}
		lacks.note(len(ids) > 0, words+" "+strings.Join(listed, " or "))
	}
	lacks.note(len(r.Participants) > 0, "is not one of the people named")
	list("does not have the role", r.Roles)
	list("is not a direct member of the role", r.DirectRoles)
	list("does not hold the position", r.Positions)
	list("is not in the group", r.Groups)
	lacks.note(r.Administrators, "is not an administrator")
	lacks.note(len(lacks) == 0, "is not included, as nobody is")
	return strings.Join(lacks, " and "), err
}
