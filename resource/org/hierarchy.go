package org

import (
	"cmp"
	"context"
	"slices"

	"gorm.io/gorm"
)

// Each query takes one list of ids. The tests for an empty link let SQLite use
// the partial indexes, and CROSS JOIN keeps it from starting at the large table.
const (
	aboveSQL = `WITH RECURSIVE above(id) AS (
		SELECT parent_id FROM org_entities WHERE id IN ?
		UNION SELECT e.parent_id FROM above a JOIN org_entities e ON e.id = a.id)
		SELECT id FROM above WHERE id <> ''`

	descend     = ` UNION SELECT e.id FROM below b JOIN org_entities e ON e.parent_id = b.id AND e.parent_id <> '') `
	withAndDown = `WITH RECURSIVE below(id) AS (SELECT id FROM org_entities WHERE id IN ?` + descend
	onlyDown    = `WITH RECURSIVE below(id) AS (SELECT id FROM org_entities WHERE parent_id <> '' AND parent_id IN ?` + descend
	heldBelow   = `SELECT m.participant_id FROM below b CROSS JOIN org_memberships m WHERE m.entity_id = b.id`

	holdersSQL      = `SELECT participant_id FROM org_memberships WHERE entity_id IN ?`
	roleMembersSQL  = withAndDown + heldBelow
	subordinatesSQL = onlyDown + heldBelow
	groupMembersSQL = withAndDown + `SELECT m.participant_id FROM below b CROSS JOIN org_entities p CROSS JOIN org_memberships m
		WHERE p.group_id = b.id AND p.group_id <> '' AND m.entity_id = p.id`
	supervisorsSQL = `SELECT m.participant_id FROM org_entities p CROSS JOIN org_memberships m WHERE m.entity_id = p.parent_id AND p.id IN ?`
	reportsSQL     = `SELECT m.participant_id FROM org_entities p CROSS JOIN org_memberships m WHERE m.entity_id = p.id AND p.parent_id <> '' AND p.parent_id IN ?`
	groupsSQL      = `SELECT group_id FROM org_entities WHERE group_id <> '' AND id IN ?`
)

// peopleIn returns the people whom entities of one kind stand for, with those of sub-roles and sub-groups.
func peopleIn(db *gorm.DB, kind Kind, ids []ID) ([]ID, error) {
	sql := holdersSQL
	switch kind {
	case KindRole:
		sql = roleMembersSQL
	case KindGroup:
		sql = groupMembersSQL
	}
	return selectIn[ID](db, sql, storableIDs(ids))
}

// relation keys a cached list of ids.
type relation struct {
	name   string
	of     ID
	detail string
}

// related returns a sorted list that is shared, and never holds the id that it is about.
func (d *Directory) related(ctx context.Context, key relation, read func(*gorm.DB) ([]ID, error)) ([]ID, error) {
	if !storable(string(key.of) + key.detail) {
		return nil, nil
	}
	return d.cache.Load().related.Load(key, func() ([]ID, error) {
		ids, err := read(d.shared(ctx))
		return sortedSet(slices.DeleteFunc(ids, func(id ID) bool { return id == key.of })), err
	})
}

// byPositions is related for a list that follows from the positions that a person holds.
func (d *Directory) byPositions(ctx context.Context, name string, person ID, queries ...string) ([]ID, error) {
	return d.related(ctx, relation{name: name, of: person}, func(db *gorm.DB) (ids []ID, err error) {
		err = db.Raw("SELECT entity_id FROM org_memberships WHERE participant_id = ? AND kind = ?", person, KindPosition).Scan(&ids).Error
		for _, sql := range queries {
			if err == nil {
				ids, err = selectIn[ID](db, sql, ids)
			}
		}
		return ids, err
	})
}

// Holders returns the direct members of a role, position or capability.
func (d *Directory) Holders(ctx context.Context, id ID) ([]ID, error) {
	return d.related(ctx, relation{name: "holders", of: id}, func(db *gorm.DB) ([]ID, error) {
		return selectIn[ID](db, holdersSQL, []ID{id})
	})
}

// PeopleIn returns the people whom an entity stands for: its holders, with those of sub-roles and sub-groups.
func (d *Directory) PeopleIn(ctx context.Context, kind Kind, id ID) ([]ID, error) {
	return d.related(ctx, relation{"people", id, string(kind)}, func(db *gorm.DB) ([]ID, error) {
		return peopleIn(db, kind, []ID{id})
	})
}

// Supervisors returns the holders of the positions directly above a person's own.
func (d *Directory) Supervisors(ctx context.Context, person ID) ([]ID, error) {
	return d.byPositions(ctx, "supervisors", person, supervisorsSQL)
}

// DirectReports returns the holders of the positions directly beneath a position.
func (d *Directory) DirectReports(ctx context.Context, position ID) ([]ID, error) {
	return d.related(ctx, relation{name: "reports", of: position}, func(db *gorm.DB) ([]ID, error) {
		return selectIn[ID](db, reportsSQL, []ID{position})
	})
}

// Subordinates returns the holders of all positions beneath a person's own.
func (d *Directory) Subordinates(ctx context.Context, person ID) ([]ID, error) {
	return d.byPositions(ctx, "subordinates", person, subordinatesSQL)
}

// IsSubordinate reports whether a person is among another's Subordinates.
func (d *Directory) IsSubordinate(ctx context.Context, person, of ID) (bool, error) {
	above, err := d.byPositions(ctx, "positions above", person, aboveSQL)
	if err != nil || person == of {
		return false, err
	}
	managers, err := d.Participants(ctx, []ID{of})
	if len(managers) == 0 {
		return false, err
	}
	return slices.ContainsFunc(managers[0].Positions, func(id ID) bool { return slices.Contains(above, id) }), nil
}

// GroupColleagues returns the other members of a person's groups, and of the groups beneath those.
func (d *Directory) GroupColleagues(ctx context.Context, person ID) ([]ID, error) {
	return d.byPositions(ctx, "colleagues", person, groupsSQL, groupMembersSQL)
}

// CategoryMembers returns the assets of a category: all, or those of one subcategory.
func (d *Directory) CategoryMembers(ctx context.Context, category ID, subcategory string) ([]ID, error) {
	return d.related(ctx, relation{"assets", category, subcategory}, func(db *gorm.DB) (ids []ID, err error) {
		var assets []struct {
			ID          ID
			Subcategory string
		}
		err = db.Raw("SELECT id, subcategory FROM org_entities WHERE parent_id <> '' AND parent_id = ?", category).Scan(&assets).Error
		for _, asset := range assets {
			if subcategory == "" || Key(subcategory) == Key(cmp.Or(asset.Subcategory, noSubcategory)) {
				ids = append(ids, asset.ID)
			}
		}
		return ids, err
	})
}
