package org

import (
	"strconv"

	"github.com/google/uuid"
)

// ID names a participant or any other part of the organisation. It is opaque,
// and kept from imports because specifications refer to it.
type ID string

// Kind tells the parts of an organisation apart.
type Kind string

// The kinds. An asset is what YAWL calls a non-human resource.
const (
	KindParticipant Kind = "participant"
	KindRole        Kind = "role"
	KindPosition    Kind = "position"
	KindGroup       Kind = "group"
	KindCapability  Kind = "capability"
	KindAsset       Kind = "asset"
	KindCategory    Kind = "category"
)

// Kinds lists every kind.
var Kinds = []Kind{KindParticipant, KindRole, KindPosition, KindGroup, KindCapability, KindAsset, KindCategory}

var kindFacts = map[Kind]struct {
	prefix, noun, plural string
	parent               Kind
}{
	KindParticipant: {"PA", "person", "people", ""},
	KindRole:        {"RO", "role", "roles", KindRole},
	KindPosition:    {"PO", "position", "positions", KindPosition},
	KindGroup:       {"OG", "group", "groups", KindGroup},
	KindCapability:  {"CA", "capability", "capabilities", ""},
	KindAsset:       {"NH", "non-human resource", "non-human resources", KindCategory},
	KindCategory:    {"NC", "category", "categories", ""},
}

// Noun is the word for one of the kind.
func (k Kind) Noun() string { return kindFacts[k].noun }

// Plural is the word for several of the kind.
func (k Kind) Plural() string { return kindFacts[k].plural }

// Count is a number with its word, such as "1 role" or "3 people".
func (k Kind) Count(n int) string {
	if n == 1 {
		return "1 " + k.Noun()
	}
	return strconv.Itoa(n) + " " + k.Plural()
}

// Parent is the kind that Entity.Parent refers to, or "" for a kind that has no parent.
func (k Kind) Parent() Kind { return kindFacts[k].parent }

func (k Kind) newID() ID { return ID(kindFacts[k].prefix + "-" + uuid.NewString()) }
