-- Owned by resource.

-- The work item cache: the one copy of each live item.
CREATE TABLE work_items (
  id               {{.Key}},
  specification_id BIGINT NOT NULL,
  net_instance     BIGINT NOT NULL,
  net              TEXT NOT NULL,
  task             TEXT NOT NULL,
  yawl_id          {{.Name}} NOT NULL,
  engine_status    TEXT NOT NULL,
  engine_suspended BOOLEAN NOT NULL,
  choice           BIGINT NOT NULL,
  enabled_at       BIGINT NOT NULL,
  started_at       BIGINT NOT NULL,
  due              BIGINT NOT NULL,
  status           TEXT NOT NULL,
  holder           TEXT NOT NULL,
  allocated_at     BIGINT NOT NULL,
  audience         BIGINT NOT NULL,
  named            TEXT NOT NULL,
  separated        TEXT NOT NULL,
  declined         TEXT NOT NULL,
  waiting          BOOLEAN NOT NULL,
  reason           TEXT NOT NULL,
  problem          TEXT NOT NULL,
  process          TEXT NOT NULL,
  priority         INTEGER NOT NULL,
  summary          TEXT NOT NULL,
  search           TEXT NOT NULL,
  note             TEXT NOT NULL,
  secondary        TEXT NOT NULL,
  draft_revision   INTEGER NOT NULL,
  -- The long columns come last, so that SQLite need not read past them for a list.
  draft_form       TEXT NOT NULL,
  draft_xml        TEXT NOT NULL,
  input            TEXT NOT NULL
);
CREATE INDEX work_items_by_yawl_id ON work_items (yawl_id);

-- References to items, with the values that queues are sorted by. They follow wholly from the item.
CREATE TABLE queue_entries (
  item_id     BIGINT NOT NULL,
  queue       {{.Name}} NOT NULL,
  by_age      BIGINT NOT NULL,
  by_due      BIGINT NOT NULL,
  by_priority BIGINT NOT NULL,
  PRIMARY KEY (item_id, queue)
) {{.Clustered}};
CREATE INDEX queue_entries_by_age ON queue_entries (queue, by_age, item_id);
CREATE INDEX queue_entries_by_due ON queue_entries (queue, by_due, item_id);
CREATE INDEX queue_entries_by_priority ON queue_entries (queue, by_priority, item_id);

-- Each item that a person completed or skipped.
CREATE TABLE completions (
  item_id          {{.Key}},
  specification_id BIGINT NOT NULL,
  net              TEXT NOT NULL,
  task             TEXT NOT NULL,
  participant      {{.Name}} NOT NULL,
  substitute       TEXT NOT NULL,
  skipped          BOOLEAN NOT NULL,
  completed_at     BIGINT NOT NULL,
  summary          TEXT NOT NULL
);
CREATE INDEX completions_by_participant ON completions (participant, completed_at, item_id);

-- What a person had typed into an item that ended, or was taken from them, before they completed it.
CREATE TABLE kept_drafts (
  item_id          BIGINT NOT NULL,
  participant      {{.Name}} NOT NULL,
  specification_id BIGINT NOT NULL,
  net              TEXT NOT NULL,
  task             TEXT NOT NULL,
  cause            TEXT NOT NULL,
  lost_at          BIGINT NOT NULL,
  draft_form       TEXT NOT NULL,
  draft_xml        TEXT NOT NULL,
  input            TEXT NOT NULL,
  PRIMARY KEY (item_id, participant)
);
CREATE INDEX kept_drafts_by_participant ON kept_drafts (participant, lost_at);

-- Running totals for allocators, kept only for tasks whose allocator reads them. Times are in milliseconds.
CREATE TABLE track_records (
  specification_id  BIGINT NOT NULL,
  net               {{.Name}} NOT NULL,
  task              {{.Name}} NOT NULL,
  participant       {{.Name}} NOT NULL,
  allocations       BIGINT NOT NULL,
  last_allocated    BIGINT NOT NULL,
  time_to_allocate  BIGINT NOT NULL,
  starts            BIGINT NOT NULL,
  time_to_start     BIGINT NOT NULL,
  completions       BIGINT NOT NULL,
  last_completed    BIGINT NOT NULL,
  time_to_complete  BIGINT NOT NULL,
  time_in_all       BIGINT NOT NULL,
  quick_completions BIGINT NOT NULL,
  PRIMARY KEY (specification_id, net, task, participant)
) {{.Clustered}};

CREATE TABLE piles (
  specification_id BIGINT NOT NULL,
  net              {{.Name}} NOT NULL,
  task             {{.Name}} NOT NULL,
  participant      TEXT NOT NULL,
  PRIMARY KEY (specification_id, net, task)
);

CREATE TABLE chains (
  case_id     {{.Key}},
  participant TEXT NOT NULL
);

-- Who keeps a case of a process that uses case handling.
CREATE TABLE case_keepers (
  case_id     {{.Key}},
  participant TEXT NOT NULL
);

CREATE TABLE secondary_holds (
  resource {{.Name}} PRIMARY KEY,
  item_id  BIGINT NOT NULL
);
CREATE INDEX secondary_holds_by_item ON secondary_holds (item_id);

-- An administrator's choices for a process, as JSON. They apply to all its versions.
CREATE TABLE process_settings (
  identifier {{.Name}} PRIMARY KEY,
  settings   TEXT NOT NULL
);

CREATE TABLE saved_views (
  participant {{.Name}} NOT NULL,
  name        {{.Name}} NOT NULL,
  query       TEXT NOT NULL,
  PRIMARY KEY (participant, name)
);

CREATE TABLE documents (
  id          {{.Key}}, -- random, so that naming one in a form gives access to no other
  name        TEXT NOT NULL,
  uploaded_by TEXT NOT NULL,
  uploaded_at BIGINT NOT NULL,
  content     {{.Bytes}} NOT NULL
);
