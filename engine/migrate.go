package engine

import (
	"ketch/engine/kernel"
	"ketch/engine/model"
	"ketch/internal/fault"
)

// CaseMigrated records a migration. Subject and Text are the old and the new version.
const CaseMigrated EntryKind = "case.migrated"

// Migrate moves the case from one version of its process to another. Its work
// items keep their keys, and its deadlines their due times. Unlike the other
// commands it may leave the Tx half changed, so its error must end the command.
func (tx *Tx) Migrate(from, to SpecID, plan model.Migration) error {
	if tx.state.SpecificationID != from {
		return fault.Conflict("it is no longer on version %s", plan.From.Key.Version)
	}
	if _, err := tx.engine.LoadedSpecification(tx.ctx, to); err != nil {
		return err
	}
	changes, err := kernel.Migrate(plan, kernel.Case{Status: tx.state.Status, LastID: tx.state.LastID}, tx.reader())
	if err != nil {
		return err
	}
	tx.batch.Guard("UPDATE specifications SET unloaded_at = 0 WHERE id = ? AND unloaded_at = 0", to) // it may be unloaded before the commit
	tx.Record(Entry{Kind: CaseMigrated, Subject: plan.From.Key.Version, Text: plan.To.Key.Version})
	tx.state.SpecificationID, tx.process = to, plan.To
	if err := tx.keep(changes); err != nil {
		return err
	}
	return tx.step((*kernel.Step).Adapt)
}
