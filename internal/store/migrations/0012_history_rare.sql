-- Owned by engine. Each view of a case looks for these few entries, however long its history is.
CREATE INDEX history_rare ON history (kind, id) WHERE kind = 'case.called' OR kind = 'case.commented';
