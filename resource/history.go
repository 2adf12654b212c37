package resource

import (
	"ketch/engine"
	"ketch/resource/org"
)

// record adds to the case's history. The subject is the person whom it concerns, if that is not the actor.
func (t *turn) record(j *job, kind engine.EntryKind, subject org.ID, text string) {
	t.c.Record(engine.Entry{Kind: kind, Item: j.ID, TaskRef: j.TaskRef, Subject: string(subject), Text: text})
}

// The kinds of history that the resource service records. Subject is the person who gets or loses the item.
const (
	ItemOffered     engine.EntryKind = "item.offered"   // Text says why, and Audience to whom
	ItemUnoffered   engine.EntryKind = "item.unoffered" // Text says why
	ItemAllocated   engine.EntryKind = "item.allocated" // Text says why
	ItemDeallocated engine.EntryKind = "item.deallocated"
	ItemDelegated   engine.EntryKind = "item.delegated"
	ItemReallocated engine.EntryKind = "item.reallocated" // Text says whether with its draft
	ItemTakenBack   engine.EntryKind = "item.taken-back"  // Text says why
	ItemRestarted   engine.EntryKind = "item.restarted"   // the engine had started it before
	ItemSuspended   engine.EntryKind = "item.suspended"
	ItemResumed     engine.EntryKind = "item.resumed"
	ItemPiled       engine.EntryKind = "item.piled"
	ItemChained     engine.EntryKind = "item.chained"
	CaseUnchained   engine.EntryKind = "case.unchained"
	ItemReminded    engine.EntryKind = "item.reminded"
	ItemEscalated   engine.EntryKind = "item.escalated" // Text says to whom, or why to nobody
	ItemPrioritised engine.EntryKind = "item.prioritised"
	ItemNoted       engine.EntryKind = "item.noted"
	ItemSecondary   engine.EntryKind = "item.secondary" // Subject is a secondary resource that it took
	ItemRepaired    engine.EntryKind = "item.repaired"  // by a resync
)
