-- A store in format 0002. Once that is released, never edit or regenerate this file.
BEGIN TRANSACTION;
CREATE TABLE onbar_approvals (
  tenant TEXT NOT NULL,
  flow_id TEXT NOT NULL,
  indicator_id TEXT NOT NULL,
  version INTEGER NOT NULL,
  status TEXT NOT NULL,
  reason TEXT NOT NULL,
  requested_at BIGINT NOT NULL,
  decided_at BIGINT,
  PRIMARY KEY (tenant, flow_id, indicator_id, version),
  CONSTRAINT onbar_approvals_flow FOREIGN KEY(tenant, flow_id) REFERENCES onbar_flows (tenant, id) ON DELETE CASCADE
);
INSERT INTO "onbar_approvals" VALUES('acme','idea','level',1,'approved','for the level',1798186702803,1798186702813);
INSERT INTO "onbar_approvals" VALUES('acme','idea','sma',1,'pending','to smooth',1798186702821,NULL);
CREATE TABLE onbar_bars (
  tenant TEXT NOT NULL,
  collection_id BIGINT NOT NULL,
  first_index BIGINT NOT NULL,
  data BLOB NOT NULL,
  trading_dates BLOB,
  close_times BLOB,
  extra BLOB,
  PRIMARY KEY (collection_id, first_index),
  CONSTRAINT onbar_bars_collection FOREIGN KEY(collection_id) REFERENCES onbar_collections (id) ON DELETE CASCADE
);
INSERT INTO "onbar_bars" VALUES('acme',1,0,X'00F451C28C0100000000000000002440000000000000344000000000000014400000000000002240000000000000594060DE52C28C01000000000000000024400000000000003440000000000000144000000000000028400000000000005940C0C853C28C01000000000000000024400000000000003440000000000000144000000000000024400000000000005940',NULL,NULL,NULL);
INSERT INTO "onbar_bars" VALUES('acme',1,3,X'20B354C28C0100000000000000002440000000000000344000000000000014400000000000002B400000000000005940',NULL,NULL,NULL);
CREATE TABLE onbar_collections (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  tenant TEXT NOT NULL,
  published_id TEXT NOT NULL,
  version INTEGER NOT NULL,
  params TEXT NOT NULL,
  symbol TEXT NOT NULL,
  timeframe TEXT NOT NULL,
  digest TEXT NOT NULL,
  staged BOOLEAN NOT NULL,
  manifest TEXT NOT NULL,
  first_bar_time BIGINT NOT NULL,
  start_time BIGINT NOT NULL,
  last_bar_time BIGINT NOT NULL,
  end_time BIGINT NOT NULL,
  bars BIGINT NOT NULL,
  events BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  warmup TEXT DEFAULT 'declared' NOT NULL,
  tick_size DOUBLE
);
INSERT INTO "onbar_collections" VALUES(1,'acme','above',1,'{"margin":1}','ABC','1m','62a3c4cd5c696a2961e7014abf8cb2bc6f2dad514d3b01bae87a72b4101e2e31',0,'{"site":{"path":"main.js","line":2,"column":1},"kind":"flow","name":"Above","short_name":null,"description":"Closes above the level","warmup_bars":1,"warmup_days":0,"lookback_bars":5000,"params":{"margin":{"site":{"path":"main.js","line":4,"column":8},"id":"margin","type":"number","default":0.5,"description":null,"min":0,"max":null,"options":null}},"events":{"above":{"site":{"path":"main.js","line":5,"column":8},"id":"above","description":null,"intent":"long","payload":{"nth":{"type":"integer","description":"Count","nullable":false}},"once_per":null,"paint":"marker","color":null}},"outputs":{"zone":{"site":{"path":"main.js","line":6,"column":9},"id":"zone","kind":"range","label":null,"color":null,"pane":"price","mode":"fixed","bars":2,"event_ids":null}},"timeframes":[],"dependencies":{"level":{"site":{"path":"main.js","line":3,"column":26},"kind":"indicator","id":"level","version":1,"alias":"level","params":{}}}}',1704067200000,1704067200000,1704067380000,1704067440000,4,2,1798186703292,'all',NULL);
CREATE TABLE onbar_other_bars (
  tenant TEXT NOT NULL,
  collection_id BIGINT NOT NULL,
  symbol TEXT NOT NULL,
  first_index BIGINT NOT NULL,
  timeframe TEXT NOT NULL,
  data BLOB NOT NULL,
  trading_dates BLOB,
  close_times BLOB,
  extra BLOB,
  PRIMARY KEY (collection_id, symbol, first_index),
  CONSTRAINT onbar_other_bars_collection FOREIGN KEY(collection_id) REFERENCES onbar_collections (id) ON DELETE CASCADE
);
INSERT INTO "onbar_other_bars" VALUES('acme',1,'SPY',0,'1m',X'00F451C28C010000000000000000F03F0000000000000040000000000000F03F00000000000000400000000000000840',NULL,NULL,NULL);
CREATE TABLE onbar_events (
  tenant TEXT NOT NULL,
  collection_id BIGINT NOT NULL,
  bar_time BIGINT NOT NULL,
  position BIGINT NOT NULL,
  event TEXT NOT NULL,
  intent TEXT NOT NULL,
  label TEXT NOT NULL,
  subtitle TEXT,
  bar_index BIGINT NOT NULL,
  known_at BIGINT NOT NULL,
  start BIGINT NOT NULL,
  price DOUBLE NOT NULL,
  payload TEXT NOT NULL,
  PRIMARY KEY (collection_id, bar_time, position),
  CONSTRAINT onbar_events_collection FOREIGN KEY(collection_id) REFERENCES onbar_collections (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "onbar_events" VALUES('acme',1,1704067260000,0,'above','long','Above ↑','sub',1,1704067320000,1704067260000,12.0,'{"nth":1}');
INSERT INTO "onbar_events" VALUES('acme',1,1704067380000,1,'above','long','Above ↑','sub',3,1704067440000,1704067380000,13.5,'{"nth":2}');
CREATE TABLE onbar_flows (
  tenant TEXT NOT NULL,
  id TEXT NOT NULL,
  title TEXT,
  revision INTEGER NOT NULL,
  changes BIGINT NOT NULL,
  chart TEXT,
  viewport TEXT,
  created_at BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  PRIMARY KEY (tenant, id)
);
INSERT INTO "onbar_flows" VALUES('acme','idea','My idea',2,8,'{"chartType":"line"}','{"startMs":1,"endMs":2}',1798186702759,1798186703037);
INSERT INTO "onbar_flows" VALUES('other','theirs',NULL,0,0,NULL,NULL,1798186703306,1798186703306);
CREATE TABLE onbar_format (
  version_num VARCHAR(32) NOT NULL,
  CONSTRAINT onbar_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "onbar_format" VALUES('0002');
CREATE TABLE onbar_notes (
  tenant TEXT NOT NULL,
  flow_id TEXT NOT NULL,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (tenant, flow_id, name),
  CONSTRAINT onbar_notes_flow FOREIGN KEY(tenant, flow_id) REFERENCES onbar_flows (tenant, id) ON DELETE CASCADE
);
INSERT INTO "onbar_notes" VALUES('acme','idea','conversation','[{"text":"hello"}]');
CREATE TABLE onbar_revisions (
  tenant TEXT NOT NULL,
  flow_id TEXT NOT NULL,
  revision INTEGER NOT NULL,
  files TEXT NOT NULL,
  saved_at BIGINT NOT NULL,
  PRIMARY KEY (tenant, flow_id, revision),
  CONSTRAINT onbar_revisions_flow FOREIGN KEY(tenant, flow_id) REFERENCES onbar_flows (tenant, id) ON DELETE CASCADE
);
INSERT INTO "onbar_revisions" VALUES('acme','idea',1,'{"notes.txt":"nul ﷐0000, lone ﷐d83d, ﷐fdd0, 😀\r\n"}',1798186702771);
INSERT INTO "onbar_revisions" VALUES('acme','idea',2,'{"lib/words.js":"export const label = \"Above ↑\";\n","main.js":"import { label } from \"./lib/words.js\";\nmeta({ kind: \"flow\", name: \"Above\", description: \"Closes above the level\", warmupBars: 1 });\nconst level = indicators.use({ indicatorId: \"level\", version: 1, alias: \"level\" });\nparams.declare({ id: \"margin\", type: \"number\", default: 0.5, min: 0 });\nevents.declare({ id: \"above\", intent: \"long\", payload: { nth: { type: \"integer\", description: \"Count\" } } });\noutputs.declare({ id: \"zone\", kind: \"range\", mode: \"fixed\", bars: 2 });\nexport function onBar(ctx) {\n  if (ctx.close <= level.value(\"level\") + ctx.params.margin) return;\n  ctx.accum.count = (ctx.accum.count ?? 0) + 1;\n  ctx.emit(\"above\", { label, subtitle: \"sub\", payload: { nth: ctx.accum.count } });\n}\n"}',1798186702786);
CREATE TABLE onbar_versions (
  tenant TEXT NOT NULL,
  id TEXT NOT NULL,
  version INTEGER NOT NULL,
  digest TEXT NOT NULL,
  flow_id TEXT,
  flow_revision INTEGER,
  published_at BIGINT NOT NULL,
  manifest TEXT NOT NULL,
  files TEXT NOT NULL,
  PRIMARY KEY (tenant, id, version)
);
INSERT INTO "onbar_versions" VALUES('acme','level',1,'770dcd133ef05c59d41c1a8b2e6fe28477d57973c8220183e77cf391edf50e5d',NULL,NULL,1798186702583,'{"site":{"path":"main.js","line":1,"column":1},"kind":"indicator","name":"Level","short_name":null,"description":null,"warmup_bars":0,"warmup_days":0,"lookback_bars":5000,"params":{},"events":{},"outputs":{"level":{"site":{"path":"main.js","line":2,"column":9},"id":"level","kind":"line","label":null,"color":null,"pane":"price","mode":null,"bars":null,"event_ids":null}},"timeframes":[],"dependencies":{}}','{"main.js":"meta({ kind: \"indicator\", name: \"Level\" });\noutputs.declare({ id: \"level\", kind: \"line\" });\nexport function onBar(ctx) { ctx.outputs.line(\"level\", 10); }\n"}');
INSERT INTO "onbar_versions" VALUES('acme','level',2,'34c2a0729173ec5906c49a91c8f00d7134d07dffc5152f4bf4a61e650f94647b',NULL,NULL,1798186702748,'{"site":{"path":"main.js","line":1,"column":1},"kind":"indicator","name":"Level","short_name":null,"description":null,"warmup_bars":0,"warmup_days":0,"lookback_bars":5000,"params":{},"events":{},"outputs":{"level":{"site":{"path":"main.js","line":2,"column":9},"id":"level","kind":"line","label":null,"color":null,"pane":"price","mode":null,"bars":null,"event_ids":null}},"timeframes":[],"dependencies":{}}','{"main.js":"meta({ kind: \"indicator\", name: \"Level\" });\noutputs.declare({ id: \"level\", kind: \"line\" });\nexport function onBar(ctx) { ctx.outputs.line(\"level\", 20); }\n"}');
INSERT INTO "onbar_versions" VALUES('acme','above',1,'4118b7060869d222e3c6a1baa56158eaf5791b545d0812e4bc55cf1f92a691f4','idea',2,1798186703038,'{"site":{"path":"main.js","line":2,"column":1},"kind":"flow","name":"Above","short_name":null,"description":"Closes above the level","warmup_bars":1,"warmup_days":0,"lookback_bars":5000,"params":{"margin":{"site":{"path":"main.js","line":4,"column":8},"id":"margin","type":"number","default":0.5,"description":null,"min":0,"max":null,"options":null}},"events":{"above":{"site":{"path":"main.js","line":5,"column":8},"id":"above","description":null,"intent":"long","payload":{"nth":{"type":"integer","description":"Count","nullable":false}},"once_per":null,"paint":"marker","color":null}},"outputs":{"zone":{"site":{"path":"main.js","line":6,"column":9},"id":"zone","kind":"range","label":null,"color":null,"pane":"price","mode":"fixed","bars":2,"event_ids":null}},"timeframes":[],"dependencies":{"level":{"site":{"path":"main.js","line":3,"column":26},"kind":"indicator","id":"level","version":1,"alias":"level","params":{}}}}','{"lib/words.js":"export const label = \"Above ↑\";\n","main.js":"import { label } from \"./lib/words.js\";\nmeta({ kind: \"flow\", name: \"Above\", description: \"Closes above the level\", warmupBars: 1 });\nconst level = indicators.use({ indicatorId: \"level\", version: 1, alias: \"level\" });\nparams.declare({ id: \"margin\", type: \"number\", default: 0.5, min: 0 });\nevents.declare({ id: \"above\", intent: \"long\", payload: { nth: { type: \"integer\", description: \"Count\" } } });\noutputs.declare({ id: \"zone\", kind: \"range\", mode: \"fixed\", bars: 2 });\nexport function onBar(ctx) {\n  if (ctx.close <= level.value(\"level\") + ctx.params.margin) return;\n  ctx.accum.count = (ctx.accum.count ?? 0) + 1;\n  ctx.emit(\"above\", { label, subtitle: \"sub\", payload: { nth: ctx.accum.count } });\n}\n"}');
CREATE INDEX onbar_collections_published ON onbar_collections (tenant, published_id);
CREATE UNIQUE INDEX onbar_collections_live ON onbar_collections (tenant, digest) WHERE NOT staged;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('onbar_collections',2);
COMMIT;
ALTER TABLE onbar_flows ADD COLUMN settings TEXT;
ALTER TABLE onbar_flows ADD COLUMN note_changes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE onbar_revisions ADD COLUMN author TEXT;
ALTER TABLE onbar_revisions ADD COLUMN restored_from INTEGER;
UPDATE onbar_flows SET settings = '{"params":{"margin":2}}' WHERE id = 'idea';
UPDATE onbar_revisions SET author = 'agent' WHERE revision = 2;
CREATE TABLE onbar_watches (tenant TEXT NOT NULL, digest TEXT NOT NULL, started_at BIGINT NOT NULL, PRIMARY KEY (tenant, digest));
INSERT INTO onbar_watches VALUES ('acme', 'a', 1704067200000);
CREATE TABLE onbar_alerts (id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, tenant TEXT NOT NULL, queue TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO onbar_alerts (tenant, queue, body) VALUES ('acme', 'a:b', '{"id":"evt_1"}');
ALTER TABLE onbar_collections ADD COLUMN event_bytes BIGINT DEFAULT '0' NOT NULL;
UPDATE onbar_collections SET event_bytes = 180;
CREATE TABLE onbar_streams (id TEXT NOT NULL, tenant TEXT NOT NULL, expires_at BIGINT NOT NULL, PRIMARY KEY (id));
CREATE INDEX onbar_streams_tenant ON onbar_streams (tenant);
INSERT INTO onbar_streams VALUES ('a', 'acme', 1704067200000);
