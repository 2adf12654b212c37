-- Owned by resource/idempotency, resource/webhook and resource/worker.

CREATE TABLE idempotency_keys (
  participant {{.Name}} NOT NULL,
  name        {{.Name}} NOT NULL,
  request     TEXT NOT NULL, -- its hash
  case_id     BIGINT NOT NULL,
  expires     BIGINT NOT NULL,
  PRIMARY KEY (participant, name)
) {{.Clustered}};
CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires);

CREATE TABLE webhooks (
  id         {{.Serial}},
  url        TEXT NOT NULL,
  events     TEXT NOT NULL,
  process    TEXT NOT NULL,
  secret     TEXT NOT NULL,
  created_at BIGINT NOT NULL
);

CREATE TABLE worker_topics (
  name   {{.Name}} PRIMARY KEY,
  worker TEXT NOT NULL
);

CREATE TABLE worker_jobs (
  item_id {{.Key}},
  topic   {{.Name}} NOT NULL,
  free_at BIGINT NOT NULL, -- when it was added, or when its lease ends
  lease   TEXT NOT NULL,
  claims  INTEGER NOT NULL
);
CREATE INDEX worker_jobs_by_topic ON worker_jobs (topic, free_at, item_id);
