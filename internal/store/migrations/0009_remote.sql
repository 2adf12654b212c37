-- Owned by resource/remote. The copy of a remote engine's cases is in the engine's own tables.

-- One row, if those tables are such a copy.
CREATE TABLE remote_engine (
  id {{.Key}}
);

-- A call that the engine may have carried out, and whose result is not recorded yet.
CREATE TABLE remote_intents (
  item_id {{.Key}}, -- of the root net instance, for a call about the whole case
  action  TEXT NOT NULL,
  actor   TEXT NOT NULL,
  via     TEXT NOT NULL,
  holder  TEXT NOT NULL,
  output  TEXT NOT NULL,
  at      BIGINT NOT NULL
);
