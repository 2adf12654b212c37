-- Owned by resource/cases, with the indexes that the engine's searches and statistics read.

-- The words of each net instance's variables, under its key, with one space
-- between them. Each database derives its own full-text index from this table.
CREATE TABLE case_words (
  id    {{.Key}},
  words TEXT NOT NULL
);
{{if .Postgres}}
ALTER TABLE case_words ADD vector TSVECTOR GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '))) STORED;
-- Every search reads the whole list of entries that wait to be merged, so it is kept short.
CREATE INDEX case_words_index ON case_words USING GIN (vector) WITH (gin_pending_list_limit = 512);
{{else}}
-- In descending order, a search for the newest matches stops as soon as it has a page.
CREATE VIRTUAL TABLE case_words_index USING fts4(words, content="case_words", order=DESC, matchinfo=fts3);
-- Merging a little with each write spares any one command a long merge.
INSERT INTO case_words_index (case_words_index) VALUES ('automerge=8');
CREATE TRIGGER case_words_added AFTER INSERT ON case_words BEGIN
  INSERT INTO case_words_index (docid, words) VALUES (new.id, new.words);
END;
CREATE TRIGGER case_words_changing BEFORE UPDATE ON case_words BEGIN
  DELETE FROM case_words_index WHERE docid = old.id;
END;
CREATE TRIGGER case_words_changed AFTER UPDATE ON case_words BEGIN
  INSERT INTO case_words_index (docid, words) VALUES (new.id, new.words);
END;
CREATE TRIGGER case_words_removing BEFORE DELETE ON case_words BEGIN
  DELETE FROM case_words_index WHERE docid = old.id;
END;
{{end}}

-- Everyone who has held an item of a case.
CREATE TABLE case_workers (
  participant {{.Name}} NOT NULL,
  case_id     BIGINT NOT NULL,
  PRIMARY KEY (participant, case_id)
) {{.Clustered}};

CREATE INDEX cases_by_launch_time ON cases (launched_at);
CREATE INDEX history_milestones ON history (at, id) WHERE kind IN ('case.launched', 'case.status', 'item.completed');

-- The last milestone that the two tables below have counted, in at most one row.
CREATE TABLE tally_mark (
  id    {{.Key}},
  at    BIGINT NOT NULL,
  entry BIGINT NOT NULL
);

CREATE TABLE case_tallies (
  hour             BIGINT NOT NULL,
  specification_id BIGINT NOT NULL,
  launched         BIGINT NOT NULL,
  completed        BIGINT NOT NULL,
  cancelled        BIGINT NOT NULL,
  PRIMARY KEY (hour, specification_id)
) {{.Clustered}};

-- Completed work items by day in UTC. Times are totals in milliseconds.
CREATE TABLE task_tallies (
  day              BIGINT NOT NULL,
  specification_id BIGINT NOT NULL,
  net              {{.Name}} NOT NULL,
  task             {{.Name}} NOT NULL,
  items            BIGINT NOT NULL,
  waited           BIGINT NOT NULL,
  worked           BIGINT NOT NULL,
  PRIMARY KEY (day, specification_id, net, task)
) {{.Clustered}};

-- An action on many cases, and how far it has got. Both columns are JSON.
CREATE TABLE bulk_runs (
  id       {{.Serial}},
  started  TEXT NOT NULL,
  progress TEXT NOT NULL,
  stopped  BOOLEAN NOT NULL
);
