package org

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"ketch/internal/fault"
	"ketch/internal/store"
)

// AudienceID names a stored rule. Its members follow every change to the organisation.
type AudienceID int64

// Audience returns the one id of a rule, and stores the rule with its members
// on first use. It may write, so do not call it within a transaction.
func (d *Directory) Audience(ctx context.Context, rule Rule) (AudienceID, error) {
	text, err := rule.canonical()
	if err != nil {
		return 0, err
	}
	return d.audienceIDs.Load(text, func() (AudienceID, error) {
		ctx := context.WithoutCancel(ctx) // others may be waiting for the same answer
		digest := fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
		id, err := findAudience(d.db.Read(ctx), digest)
		if err != nil {
			return 0, err
		}
		if id != 0 {
			return id, d.Refresh(ctx) // another replica may have just stored it
		}
		err = d.exclusively(ctx, func(tx *gorm.DB) error {
			if id, err = findAudience(tx, digest); err != nil || id != 0 {
				return err
			}
			if err := tx.Raw("INSERT INTO audiences (digest, rule) VALUES (?, ?) RETURNING id", digest, text).Scan(&id).Error; err != nil {
				return err
			}
			return fillAudience(tx, id, rule)
		})
		return id, err
	})
}

func findAudience(db *gorm.DB, digest string) (id AudienceID, err error) {
	err = db.Raw("SELECT id FROM audiences WHERE digest = ?", digest).Scan(&id).Error
	return id, err
}

// RuleOf returns the rule of an audience. Its slices are shared: never change them.
func (d *Directory) RuleOf(ctx context.Context, id AudienceID) (Rule, error) {
	return d.rules.Load(id, func() (rule Rule, err error) {
		var text string
		if err := d.shared(ctx).Raw("SELECT rule FROM audiences WHERE id = ?", id).Scan(&text).Error; err != nil {
			return rule, err
		}
		if text == "" {
			return rule, fault.NotFound("there is no audience %d", id)
		}
		err = json.Unmarshal([]byte(text), &rule)
		return rule, err
	})
}

// Members returns an audience's people, sorted. The slice is shared: never change it.
func (d *Directory) Members(ctx context.Context, id AudienceID) ([]ID, error) {
	return d.cache.Load().members.Load(id, func() (members []ID, err error) {
		err = d.shared(ctx).Raw("SELECT participant_id FROM audience_members WHERE audience_id = ? ORDER BY 1", id).Scan(&members).Error
		return slices.Clip(members), err
	})
}

// AudiencesOf returns the audiences that a person is in, sorted. The slice is shared: never change it.
func (d *Directory) AudiencesOf(ctx context.Context, person ID) ([]AudienceID, error) {
	return d.cache.Load().audiences.Load(person, func() (ids []AudienceID, err error) {
		err = d.shared(ctx).Raw("SELECT audience_id FROM audience_members WHERE participant_id = ? ORDER BY 1", person).Scan(&ids).Error
		return slices.Clip(ids), err
	})
}

func fillAudience(tx *gorm.DB, id AudienceID, rule Rule) error {
	people, err := candidates(tx, rule)
	if err != nil {
		return err
	}
	return forProfiles(tx, people, func(_ []ID, profiles map[ID]*profile) error {
		return addMembers(tx, matchAll(map[AudienceID]*matcher{id: rule.matcher()}, profiles))
	})
}

// candidates returns at least the people whom a rule takes in, so that the rest need not be judged.
func candidates(tx *gorm.DB, rule Rule) (people []ID, err error) {
	if rule.Everyone {
		err = tx.Raw("SELECT id FROM participants").Scan(&people).Error
	} else if rule.Administrators {
		err = tx.Raw("SELECT id FROM participants WHERE admin").Scan(&people).Error
	}
	if err != nil {
		return nil, err
	}
	for kind, ids := range map[Kind][]ID{KindRole: slices.Concat(rule.Roles, rule.DirectRoles), KindGroup: rule.Groups, KindPosition: rule.Positions} {
		more, err := peopleIn(tx, kind, ids)
		if err != nil {
			return nil, err
		}
		people = append(people, more...)
	}
	return sortedSet(append(people, storableIDs(rule.Participants)...)), nil
}

type membership struct {
	AudienceID    AudienceID
	ParticipantID ID
}

// refreshMembers judges the given people again by every rule, and writes what differs.
func refreshMembers(tx *gorm.DB, people []ID) error {
	if len(people) == 0 {
		return nil
	}
	matchers, err := readMatchers(tx)
	if err != nil || len(matchers) == 0 {
		return err
	}
	return forProfiles(tx, people, func(people []ID, profiles map[ID]*profile) error {
		stored, err := selectIn[membership](tx, "SELECT * FROM audience_members WHERE participant_id IN ?", people)
		if err != nil {
			return err
		}
		gained, lost := matchAll(matchers, profiles), map[AudienceID][]ID{}
		for _, m := range stored {
			if !gained[m] {
				lost[m.AudienceID] = append(lost[m.AudienceID], m.ParticipantID)
			}
			delete(gained, m)
		}
		for audience, leavers := range lost {
			if err := execIn(tx, "DELETE FROM audience_members WHERE audience_id = ? AND participant_id IN ?", leavers, audience); err != nil {
				return err
			}
		}
		return addMembers(tx, gained)
	})
}

func readMatchers(tx *gorm.DB) (map[AudienceID]*matcher, error) {
	var rows []struct {
		ID   AudienceID
		Rule Rule `gorm:"serializer:json"`
	}
	err := tx.Table("audiences").Select("id, rule").Find(&rows).Error
	matchers := make(map[AudienceID]*matcher, len(rows))
	for _, row := range rows {
		matchers[row.ID] = row.Rule.matcher()
	}
	return matchers, err
}

// forProfiles passes people to visit a few hundred at a time, which bounds memory.
func forProfiles(tx *gorm.DB, people []ID, visit func([]ID, map[ID]*profile) error) error {
	reader := newProfileReader(tx)
	for chunk := range slices.Chunk(people, perStatement) {
		profiles, err := reader.read(chunk)
		if err != nil {
			return err
		}
		if err := visit(chunk, profiles); err != nil {
			return err
		}
	}
	return nil
}

func matchAll(matchers map[AudienceID]*matcher, profiles map[ID]*profile) map[membership]bool {
	matched := map[membership]bool{}
	for audience, m := range matchers {
		for person, p := range profiles {
			if m.matches(p) {
				matched[membership{audience, person}] = true
			}
		}
	}
	return matched
}

func addMembers(tx *gorm.DB, members map[membership]bool) error {
	rows := make([]store.Row, 0, len(members))
	for m := range members {
		rows = append(rows, store.Row{int64(m.AudienceID), string(m.ParticipantID)})
	}
	return insert(tx, "audience_members", "audience_id, participant_id", rows)
}
