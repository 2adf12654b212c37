-- Owned by engine. Whatever belongs to a case has a key that begins with the
-- case's number, so a case is one range of each table.

-- An uploaded file. Models are compiled from it again after a restart.
CREATE TABLE sources (
  id      {{.Serial}},
  content {{.Bytes}} NOT NULL
);

CREATE TABLE specifications (
  id            {{.Serial}},
  source_id     BIGINT NOT NULL REFERENCES sources,
  identifier    {{.Name}} NOT NULL,
  version       {{.Name}} NOT NULL,
  uri           TEXT NOT NULL,
  name          TEXT NOT NULL,
  documentation TEXT NOT NULL,
  language      TEXT NOT NULL,
  uploaded_by   TEXT NOT NULL,
  uploaded_at   BIGINT NOT NULL,
  unloaded_at   BIGINT NOT NULL DEFAULT 0 -- the row stays, for the history of its cases
);
CREATE UNIQUE INDEX specifications_loaded ON specifications (identifier, version) WHERE unloaded_at = 0;

CREATE TABLE cases (
  id               {{.Serial}},
  specification_id BIGINT NOT NULL,
  status           {{.Name}} NOT NULL,
  version          BIGINT NOT NULL, -- each command checks and raises it
  last_id          INTEGER NOT NULL,
  last_entry       INTEGER NOT NULL,
  launched_by      {{.Name}} NOT NULL,
  launched_at      BIGINT NOT NULL,
  ended_at         BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX cases_by_status ON cases (status, id);
CREATE INDEX cases_by_specification ON cases (specification_id, status, id);
CREATE INDEX cases_by_launcher ON cases (launched_by, id);

-- Each "state" column is the kernel's record as JSON.
CREATE TABLE net_instances (
  id    {{.Key}},
  state TEXT NOT NULL
);

CREATE TABLE runs (
  id    {{.Key}},
  net   BIGINT NOT NULL,
  task  {{.Name}} NOT NULL,
  live  BOOLEAN NOT NULL,
  state TEXT NOT NULL
);
CREATE INDEX runs_live ON runs (net, task) WHERE live;

CREATE TABLE activity_instances (
  id    {{.Key}},
  state TEXT NOT NULL
);

CREATE TABLE variables (
  scope BIGINT NOT NULL,
  name  {{.Name}} NOT NULL,
  xml   TEXT NOT NULL,
  PRIMARY KEY (scope, name)
);

CREATE TABLE timers (
  id       {{.Key}},
  owner    BIGINT NOT NULL,
  status   {{.Name}} NOT NULL, -- the kernel's, or 'held' for a pending timer of a suspended case
  due      BIGINT NOT NULL,
  scripted BOOLEAN NOT NULL,
  state    TEXT NOT NULL
);
CREATE INDEX timers_due ON timers (status, due, id);
CREATE INDEX timers_by_owner ON timers (owner);
CREATE INDEX timers_scripted ON timers (owner) WHERE scripted AND status = 'pending';

CREATE TABLE history (
  id      {{.Key}},
  at      BIGINT NOT NULL,
  kind    TEXT NOT NULL,
  item    BIGINT NOT NULL,
  net     TEXT NOT NULL,
  task    TEXT NOT NULL,
  actor   TEXT NOT NULL,
  via     TEXT NOT NULL,
  subject TEXT NOT NULL,
  text    TEXT NOT NULL
);
