-- Owned by resource/service.

-- The participants that stand for programs.
CREATE TABLE clients (
  participant_id {{.Name}} PRIMARY KEY
);

CREATE TABLE services (
  uri            {{.Name}} PRIMARY KEY,
  participant_id {{.Name}} NOT NULL UNIQUE,
  assignable     BOOLEAN NOT NULL
);

-- The one service to tell when a case completes, if its launch named one.
CREATE TABLE completion_observers (
  case_id {{.Key}},
  uri     {{.Name}} NOT NULL
);

CREATE TABLE form_tokens (
  token_hash     {{.Name}} PRIMARY KEY,
  item_id        BIGINT NOT NULL,
  participant_id {{.Name}} NOT NULL,
  expires        BIGINT NOT NULL
);
CREATE INDEX form_tokens_by_expiry ON form_tokens (expires);
