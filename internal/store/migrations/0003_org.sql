-- Owned by resource/org.

-- One row. Every change to the organisation raises it first, so changes take turns.
CREATE TABLE org_version (version BIGINT NOT NULL);
INSERT INTO org_version VALUES (1);

-- Everything that has an id and a name. A removed one keeps its row, for history.
CREATE TABLE org_entities (
  id            {{.Name}} PRIMARY KEY,
  kind          {{.Name}} NOT NULL,
  name          TEXT NOT NULL,
  name_key      {{.Name}}, -- the name, or a participant's user id, without letter case; NULL once removed
  words         {{.Name}} NOT NULL, -- what a search matches, each after a space
  description   TEXT NOT NULL,
  notes         TEXT NOT NULL,
  parent_id     {{.Name}} NOT NULL,
  group_id      {{.Name}} NOT NULL,
  code          TEXT NOT NULL,
  group_type    TEXT NOT NULL,
  subcategory   TEXT NOT NULL,
  subcategories TEXT NOT NULL
) {{.Clustered}};
CREATE UNIQUE INDEX org_entities_name ON org_entities (kind, name_key);
CREATE INDEX org_entities_parent ON org_entities (parent_id) WHERE parent_id <> '';
CREATE INDEX org_entities_group ON org_entities (group_id) WHERE group_id <> '';

CREATE TABLE org_terms (
  kind     {{.Name}} NOT NULL,
  term     {{.Name}} NOT NULL, -- a word, a space and the whole name
  id       {{.Name}} NOT NULL,
  previous {{.Name}} NOT NULL, -- the entity's word before this one, so that it is found once
  PRIMARY KEY (kind, term, id)
) {{.Clustered}};

CREATE TABLE participants (
  id                  {{.Name}} PRIMARY KEY,
  user_id             TEXT NOT NULL,
  first_name          TEXT NOT NULL,
  last_name           TEXT NOT NULL,
  email               TEXT NOT NULL,
  time_zone           TEXT NOT NULL,
  admin               BOOLEAN NOT NULL,
  email_on_offer      BOOLEAN NOT NULL,
  email_on_allocation BOOLEAN NOT NULL,
  privileges          INTEGER NOT NULL,
  hourly_rate         BIGINT NOT NULL,
  work_limit          INTEGER NOT NULL
) {{.Clustered}};
CREATE INDEX participants_admin ON participants (id) WHERE admin;

CREATE TABLE org_memberships (
  participant_id {{.Name}} NOT NULL,
  entity_id      {{.Name}} NOT NULL,
  kind           {{.Name}} NOT NULL,
  PRIMARY KEY (participant_id, entity_id)
) {{.Clustered}};
CREATE INDEX org_memberships_entity ON org_memberships (entity_id, participant_id);

CREATE TABLE audiences (
  id     {{.Serial}},
  digest {{.Name}} NOT NULL UNIQUE,
  rule   TEXT NOT NULL
);

CREATE TABLE audience_members (
  audience_id    BIGINT NOT NULL,
  participant_id {{.Name}} NOT NULL,
  PRIMARY KEY (audience_id, participant_id)
) {{.Clustered}};
CREATE INDEX audience_members_participant ON audience_members (participant_id, audience_id);

CREATE TABLE calendar_entries (
  id            {{.Serial}},
  resource_id   {{.Name}} NOT NULL,
  starts        BIGINT NOT NULL,
  ends          BIGINT NOT NULL,
  status        TEXT NOT NULL,
  workload      INTEGER NOT NULL,
  substitute_id {{.Name}} NOT NULL,
  agent         TEXT NOT NULL,
  comment       TEXT NOT NULL
);
CREATE INDEX calendar_entries_ends ON calendar_entries (ends, id);
CREATE INDEX calendar_entries_resource ON calendar_entries (resource_id, ends, id);
CREATE INDEX calendar_entries_substitute ON calendar_entries (substitute_id) WHERE substitute_id <> '';

CREATE TABLE audit_log (
  id         {{.Serial}},
  at         BIGINT NOT NULL,
  actor_id   {{.Name}} NOT NULL,
  actor      TEXT NOT NULL,
  via        TEXT NOT NULL,
  action     TEXT NOT NULL,
  subject_id {{.Name}} NOT NULL,
  subject    TEXT NOT NULL,
  detail     TEXT NOT NULL
);
CREATE INDEX audit_log_actor ON audit_log (actor_id, id);
CREATE INDEX audit_log_subject ON audit_log (subject_id, id);

-- Owned by resource/account. These rows go when their participant does.

CREATE TABLE passwords (
  participant_id {{.Name}} PRIMARY KEY REFERENCES participants ON DELETE CASCADE,
  salt           TEXT NOT NULL, -- new with each password
  hash           TEXT NOT NULL,
  memory         INTEGER NOT NULL,
  passes         INTEGER NOT NULL, -- 0 while an imported password waits for its slow hash
  provisional    BOOLEAN NOT NULL  -- good only for choosing another
) {{.Clustered}};
CREATE INDEX passwords_quick ON passwords (participant_id) WHERE passes = 0;

-- Every secret that stands for a participant: sessions, API tokens and one-time links.
CREATE TABLE sessions (
  id             {{.Serial}},
  token_hash     {{.Name}} NOT NULL UNIQUE,
  participant_id {{.Name}} NOT NULL REFERENCES participants ON DELETE CASCADE,
  kind           {{.Name}} NOT NULL,
  scope          TEXT NOT NULL,
  name           TEXT NOT NULL,
  provisional    BOOLEAN NOT NULL,
  created        BIGINT NOT NULL,
  used           BIGINT NOT NULL,
  expires        BIGINT NOT NULL, -- unless it is used before then
  ends           BIGINT NOT NULL  -- however much it is used
);
CREATE INDEX sessions_participant ON sessions (participant_id);
CREATE INDEX sessions_expires ON sessions (expires);
