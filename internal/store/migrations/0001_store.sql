-- Owned by internal/store and internal/outbox.

{{if .Postgres}}
-- Fails a batch whose guard changed no row.
CREATE FUNCTION require_change(changed BIGINT) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF changed = 0 THEN
    RAISE EXCEPTION 'the data changed meanwhile' USING ERRCODE = '40001';
  END IF;
END $$;
{{end}}

CREATE TABLE outbox (
  id       {{.Serial}},
  kind     {{.Name}} NOT NULL,
  stream   {{.Name}} NOT NULL,
  case_id  BIGINT NOT NULL,
  item_id  BIGINT NOT NULL,
  payload  TEXT NOT NULL,
  due      BIGINT NOT NULL, -- of the next attempt, or the end of a lease; Never once it has failed for good
  attempts INTEGER NOT NULL DEFAULT 0,
  problem  TEXT NOT NULL DEFAULT ''
);
CREATE INDEX outbox_due ON outbox (kind, due);
CREATE INDEX outbox_stream ON outbox (stream, id) WHERE stream <> '';
CREATE INDEX outbox_case ON outbox (case_id);
