package org

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"gorm.io/gorm"

	"ketch/internal/fault"
	"ketch/resource/org/sheet"
)

// Outcome is what an import does with one row.
type Outcome string

// The outcomes of a row.
const (
	RowAdds      Outcome = "new"
	RowChanges   Outcome = "changed"
	RowUnchanged Outcome = "unchanged"
	RowFails     Outcome = "error"
)

// PlannedRow is one person of a sheet.
type PlannedRow struct {
	Line    int
	Outcome Outcome
	// Person is as they will be. Of a row that fails, only the user name can be relied on.
	Person *Participant
	// Detail is what changes, or what is wrong.
	Detail string
}

// PeoplePlan is what importing a sheet does.
type PeoplePlan struct {
	Rows  []PlannedRow
	Count map[Outcome]int
	// Creates are the roles, positions and capabilities that the sheet names and that do not exist.
	Creates []*Entity
	// Ignored are the headings of columns that mean nothing to Ketch.
	Ignored []string
}

// PreviewPeople says what ImportPeople would do with a CSV file, and changes nothing.
func (d *Directory) PreviewPeople(ctx context.Context, actor Actor, file []byte) (*PeoplePlan, error) {
	if err := actor.RequireAdmin("import people"); err != nil {
		return nil, err
	}
	s, err := readPeopleSheet(file)
	if err != nil {
		return nil, err
	}
	return planPeople(d.db.Read(ctx), s)
}

// ImportPeople adds the people of a CSV file and updates those who exist, whole
// or not at all. An empty cell changes nothing; a list replaces what was held.
func (d *Directory) ImportPeople(ctx context.Context, actor Actor, file []byte) (plan *PeoplePlan, err error) {
	if err := actor.RequireAdmin("import people"); err != nil {
		return nil, err
	}
	s, err := readPeopleSheet(file)
	if err != nil {
		return nil, err
	}
	err = d.change(ctx, actor, func(e *edit) error {
		if plan, err = planPeople(e.tx, s); err != nil {
			return err
		}
		return e.applyPlan(plan)
	})
	if err != nil {
		return nil, err
	}
	return plan, nil
}

func (e *edit) applyPlan(plan *PeoplePlan) error {
	var (
		people []*Participant
		acts   []Act
	)
	for _, n := range plan.Creates {
		acts = append(acts, Act{"imported " + n.Kind.Noun(), n.ID, n.Name, ""})
	}
	for _, row := range plan.Rows {
		if row.Outcome == RowFails {
			return fault.Invalid("nothing was imported, because of %d of the rows; the first is line %d: %s", plan.Count[RowFails], row.Line, row.Detail)
		}
		if row.Outcome != RowUnchanged {
			people, acts = append(people, row.Person), append(acts, Act{"imported person", row.Person.ID, row.Person.Name(), row.Detail})
		}
	}
	if err := e.writeEntities(plan.Creates...); err != nil {
		return err
	}
	if err := e.writeParticipants(people...); err != nil {
		return err
	}
	return e.audit(acts...)
}

// planner holds what the organisation already has of all that a sheet names.
type planner struct {
	*peopleSheet
	plan   *PeoplePlan
	named  map[nameKey]ID
	people map[ID]*Participant
	labels map[ID]*label
	lines  map[nameKey]int // on which each user name first stands
}

func planPeople(db *gorm.DB, s *peopleSheet) (*PeoplePlan, error) {
	p := &planner{peopleSheet: s, plan: &PeoplePlan{Count: map[Outcome]int{}, Ignored: s.ignored}, lines: map[nameKey]int{}}
	if err := p.read(db); err != nil {
		return nil, err
	}
	for _, row := range s.Rows {
		p.plan.Rows = append(p.plan.Rows, p.planRow(row))
	}
	if err := p.keepAnAdministrator(db); err != nil {
		return nil, err
	}
	for _, row := range p.plan.Rows {
		p.plan.Count[row.Outcome]++
	}
	return p.plan, nil
}

func (p *planner) read(db *gorm.DB) (err error) {
	var names []nameKey
	for _, row := range p.Rows {
		names = append(names, keyOf(KindParticipant, p.userID(row)))
		for c := range p.index {
			if cell := p.cell(row, c); c.holds != "" {
				for _, name := range append(splitNames(cell), cell) {
					names = append(names, keyOf(c.holds, name))
				}
			}
		}
	}
	if p.named, err = findIDs(db, names); err != nil {
		return err
	}
	var people, held []ID
	for key, id := range p.named {
		if key.kind == KindParticipant {
			people = append(people, id)
		} else {
			held = append(held, id)
		}
	}
	if p.people, err = readParticipants(db, people); err != nil {
		return err
	}
	for _, person := range p.people {
		held = append(held, person.Memberships()...)
	}
	p.labels, err = readLabels(db, sortedSet(held))
	return err
}

func (p *planner) planRow(row sheet.Row) PlannedRow {
	before, outcome := p.people[p.named[keyOf(KindParticipant, p.userID(row))]], RowChanges
	if before == nil {
		fresh := NewParticipant(p.userID(row))
		fresh.ID = KindParticipant.newID()
		before, outcome = &fresh, RowAdds
	}
	after := before.clone()
	if err := p.fill(after, row); err != nil {
		return PlannedRow{row.Line, RowFails, after, err.Error()}
	}
	before.UserID = after.UserID
	changes := participantDifferences(before, after, p.labels)
	if len(changes) == 0 && outcome == RowChanges {
		outcome = RowUnchanged
	}
	return PlannedRow{row.Line, outcome, after, changes.String()}
}

var roundedNumber = regexp.MustCompile(`^\d[.,]\d+E\+\d+$`)

func (p *planner) fill(person *Participant, row sheet.Row) error {
	key := keyOf(KindParticipant, person.UserID)
	switch {
	case len(row.Cells) > len(p.Header.Cells):
		return fmt.Errorf("%q stands to the right of the last column; a cell that holds the separator needs quotation marks", row.Cells[len(row.Cells)-1])
	case key.key == "":
		return fault.Invalid("the row has no user name")
	case roundedNumber.MatchString(person.UserID):
		return fmt.Errorf("the spreadsheet has rounded the user name to %s; format the column as text", person.UserID)
	case p.lines[key] != 0:
		return fmt.Errorf("the user name %q is also on line %d", person.UserID, p.lines[key])
	}
	p.lines[key] = row.Line
	for _, c := range columns {
		var err error
		switch cell := p.cell(row, c); {
		case cell == "":
		case c.holds != "":
			*person.Held(c.holds), err = p.resolve(c.holds, cell)
		case c.set != nil:
			err = c.set(person, cell)
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", p.Header.Cells[p.index[c]], err)
		}
	}
	return person.clean()
}

// resolve returns the ids for a cell of names, and plans to create what is missing.
func (p *planner) resolve(kind Kind, cell string) (ids []ID, err error) {
	if id := p.named[keyOf(kind, cell)]; id != "" {
		return []ID{id}, nil // even if the name holds a separator
	}
	for _, name := range splitNames(cell) {
		key := keyOf(kind, name)
		if p.named[key] == "" {
			n := &Entity{ID: kind.newID(), Kind: kind, Name: name}
			if err := n.clean(); err != nil {
				return nil, err
			}
			if len(p.plan.Creates) == MaxSheetRows {
				return nil, fault.Limit("the file names more than %d new roles, positions and capabilities", MaxSheetRows)
			}
			p.plan.Creates = append(p.plan.Creates, n)
			p.named[key], p.labels[n.ID] = n.ID, &label{ID: n.ID, Kind: kind, Name: n.Name}
		}
		ids = append(ids, p.named[key])
	}
	return ids, nil
}

// keepAnAdministrator fails the row that would demote the last one.
func (p *planner) keepAnAdministrator(db *gorm.DB) error {
	var admins []ID
	if err := db.Raw("SELECT id FROM participants WHERE admin").Scan(&admins).Error; err != nil {
		return err
	}
	left := len(admins)
	var last *PlannedRow
	for i, row := range p.plan.Rows {
		switch was := slices.Contains(admins, row.Person.ID); {
		case row.Outcome == RowFails || was == row.Person.Admin:
		case was:
			left, last = left-1, &p.plan.Rows[i]
		default:
			left++
		}
	}
	if left == 0 && last != nil {
		last.Outcome, last.Detail = RowFails, errOnlyAdministrator(last.Person).Error()
	}
	return nil
}
