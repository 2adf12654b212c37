-- Owned by engine. Whom an offer reached, which outlives its work item.
ALTER TABLE history ADD COLUMN audience TEXT NOT NULL DEFAULT '';
