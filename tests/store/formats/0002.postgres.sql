-- A store in format 0002. Once that is released, never edit or regenerate this file.
CREATE TABLE onbar_approvals (
    tenant text NOT NULL,
    flow_id text NOT NULL,
    indicator_id text NOT NULL,
    version integer NOT NULL,
    status text NOT NULL,
    reason text NOT NULL,
    requested_at bigint NOT NULL,
    decided_at bigint
);
CREATE TABLE onbar_bars (
    tenant text NOT NULL,
    collection_id bigint NOT NULL,
    first_index bigint NOT NULL,
    data bytea NOT NULL,
    trading_dates bytea,
    close_times bytea,
    extra bytea
);
CREATE TABLE onbar_other_bars (
    tenant text NOT NULL,
    collection_id bigint NOT NULL,
    symbol text NOT NULL,
    first_index bigint NOT NULL,
    timeframe text NOT NULL,
    data bytea NOT NULL,
    trading_dates bytea,
    close_times bytea,
    extra bytea
);
CREATE TABLE onbar_collections (
    id bigint NOT NULL,
    tenant text NOT NULL,
    published_id text NOT NULL,
    version integer NOT NULL,
    params text NOT NULL,
    symbol text NOT NULL,
    timeframe text NOT NULL,
    digest text NOT NULL,
    staged boolean NOT NULL,
    manifest text NOT NULL,
    first_bar_time bigint NOT NULL,
    start_time bigint NOT NULL,
    last_bar_time bigint NOT NULL,
    end_time bigint NOT NULL,
    bars bigint NOT NULL,
    events bigint NOT NULL,
    updated_at bigint NOT NULL,
    warmup text DEFAULT 'declared'::text NOT NULL,
    tick_size double precision
);
CREATE SEQUENCE onbar_collections_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE onbar_collections_id_seq OWNED BY onbar_collections.id;
CREATE TABLE onbar_events (
    tenant text NOT NULL,
    collection_id bigint NOT NULL,
    bar_time bigint NOT NULL,
    "position" bigint NOT NULL,
    event text NOT NULL,
    intent text NOT NULL,
    label text NOT NULL,
    subtitle text,
    bar_index bigint NOT NULL,
    known_at bigint NOT NULL,
    start bigint NOT NULL,
    price double precision NOT NULL,
    payload text NOT NULL
);
CREATE TABLE onbar_flows (
    tenant text NOT NULL,
    id text NOT NULL,
    title text,
    revision integer NOT NULL,
    changes bigint NOT NULL,
    chart text,
    viewport text,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL
);
CREATE TABLE onbar_format (
    version_num character varying(32) NOT NULL
);
CREATE TABLE onbar_notes (
    tenant text NOT NULL,
    flow_id text NOT NULL,
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE onbar_revisions (
    tenant text NOT NULL,
    flow_id text NOT NULL,
    revision integer NOT NULL,
    files text NOT NULL,
    saved_at bigint NOT NULL
);
CREATE TABLE onbar_versions (
    tenant text NOT NULL,
    id text NOT NULL,
    version integer NOT NULL,
    digest text NOT NULL,
    flow_id text,
    flow_revision integer,
    published_at bigint NOT NULL,
    manifest text NOT NULL,
    files text NOT NULL
);
ALTER TABLE ONLY onbar_collections ALTER COLUMN id SET DEFAULT nextval('onbar_collections_id_seq'::regclass);
INSERT INTO onbar_approvals (tenant, flow_id, indicator_id, version, status, reason, requested_at, decided_at) VALUES ('acme', 'idea', 'level', 1, 'approved', 'for the level', 1798186704954, 1798186704971);
INSERT INTO onbar_approvals (tenant, flow_id, indicator_id, version, status, reason, requested_at, decided_at) VALUES ('acme', 'idea', 'sma', 1, 'pending', 'to smooth', 1798186704981, NULL);
INSERT INTO onbar_bars (tenant, collection_id, first_index, data) VALUES ('acme', 1, 0, '\x00f451c28c0100000000000000002440000000000000344000000000000014400000000000002240000000000000594060de52c28c01000000000000000024400000000000003440000000000000144000000000000028400000000000005940c0c853c28c01000000000000000024400000000000003440000000000000144000000000000024400000000000005940');
INSERT INTO onbar_bars (tenant, collection_id, first_index, data) VALUES ('acme', 1, 3, '\x20b354c28c0100000000000000002440000000000000344000000000000014400000000000002b400000000000005940');
INSERT INTO onbar_other_bars (tenant, collection_id, symbol, first_index, timeframe, data) VALUES ('acme', 1, 'SPY', 0, '1m', '\x00f451c28c010000000000000000f03f0000000000000040000000000000f03f00000000000000400000000000000840');
INSERT INTO onbar_collections (id, tenant, published_id, version, params, symbol, timeframe, digest, staged, manifest, first_bar_time, start_time, last_bar_time, end_time, bars, events, updated_at, warmup) VALUES (1, 'acme', 'above', 1, '{"margin":1}', 'ABC', '1m', '62a3c4cd5c696a2961e7014abf8cb2bc6f2dad514d3b01bae87a72b4101e2e31', false, '{"site":{"path":"main.js","line":2,"column":1},"kind":"flow","name":"Above","short_name":null,"description":"Closes above the level","warmup_bars":1,"warmup_days":0,"lookback_bars":5000,"params":{"margin":{"site":{"path":"main.js","line":4,"column":8},"id":"margin","type":"number","default":0.5,"description":null,"min":0,"max":null,"options":null}},"events":{"above":{"site":{"path":"main.js","line":5,"column":8},"id":"above","description":null,"intent":"long","payload":{"nth":{"type":"integer","description":"Count","nullable":false}},"once_per":null,"paint":"marker","color":null}},"outputs":{"zone":{"site":{"path":"main.js","line":6,"column":9},"id":"zone","kind":"range","label":null,"color":null,"pane":"price","mode":"fixed","bars":2,"event_ids":null}},"timeframes":[],"dependencies":{"level":{"site":{"path":"main.js","line":3,"column":26},"kind":"indicator","id":"level","version":1,"alias":"level","params":{}}}}', 1704067200000, 1704067200000, 1704067380000, 1704067440000, 4, 2, 1798186705469, 'all');
INSERT INTO onbar_events (tenant, collection_id, bar_time, "position", event, intent, label, subtitle, bar_index, known_at, start, price, payload) VALUES ('acme', 1, 1704067260000, 0, 'above', 'long', 'Above ↑', 'sub', 1, 1704067320000, 1704067260000, 12, '{"nth":1}');
INSERT INTO onbar_events (tenant, collection_id, bar_time, "position", event, intent, label, subtitle, bar_index, known_at, start, price, payload) VALUES ('acme', 1, 1704067380000, 1, 'above', 'long', 'Above ↑', 'sub', 3, 1704067440000, 1704067380000, 13.5, '{"nth":2}');
INSERT INTO onbar_flows (tenant, id, title, revision, changes, chart, viewport, created_at, updated_at) VALUES ('acme', 'idea', 'My idea', 2, 8, '{"chartType":"line"}', '{"startMs":1,"endMs":2}', 1798186704894, 1798186705174);
INSERT INTO onbar_flows (tenant, id, title, revision, changes, chart, viewport, created_at, updated_at) VALUES ('other', 'theirs', NULL, 0, 0, NULL, NULL, 1798186705483, 1798186705483);
INSERT INTO onbar_format (version_num) VALUES ('0002');
INSERT INTO onbar_notes (tenant, flow_id, name, value) VALUES ('acme', 'idea', 'conversation', '[{"text":"hello"}]');
INSERT INTO onbar_revisions (tenant, flow_id, revision, files, saved_at) VALUES ('acme', 'idea', 1, '{"notes.txt":"nul ﷐0000, lone ﷐d83d, ﷐fdd0, 😀\r\n"}', 1798186704908);
INSERT INTO onbar_revisions (tenant, flow_id, revision, files, saved_at) VALUES ('acme', 'idea', 2, '{"lib/words.js":"export const label = \"Above ↑\";\n","main.js":"import { label } from \"./lib/words.js\";\nmeta({ kind: \"flow\", name: \"Above\", description: \"Closes above the level\", warmupBars: 1 });\nconst level = indicators.use({ indicatorId: \"level\", version: 1, alias: \"level\" });\nparams.declare({ id: \"margin\", type: \"number\", default: 0.5, min: 0 });\nevents.declare({ id: \"above\", intent: \"long\", payload: { nth: { type: \"integer\", description: \"Count\" } } });\noutputs.declare({ id: \"zone\", kind: \"range\", mode: \"fixed\", bars: 2 });\nexport function onBar(ctx) {\n  if (ctx.close <= level.value(\"level\") + ctx.params.margin) return;\n  ctx.accum.count = (ctx.accum.count ?? 0) + 1;\n  ctx.emit(\"above\", { label, subtitle: \"sub\", payload: { nth: ctx.accum.count } });\n}\n"}', 1798186704928);
INSERT INTO onbar_versions (tenant, id, version, digest, flow_id, flow_revision, published_at, manifest, files) VALUES ('acme', 'level', 1, '770dcd133ef05c59d41c1a8b2e6fe28477d57973c8220183e77cf391edf50e5d', NULL, NULL, 1798186704776, '{"site":{"path":"main.js","line":1,"column":1},"kind":"indicator","name":"Level","short_name":null,"description":null,"warmup_bars":0,"warmup_days":0,"lookback_bars":5000,"params":{},"events":{},"outputs":{"level":{"site":{"path":"main.js","line":2,"column":9},"id":"level","kind":"line","label":null,"color":null,"pane":"price","mode":null,"bars":null,"event_ids":null}},"timeframes":[],"dependencies":{}}', '{"main.js":"meta({ kind: \"indicator\", name: \"Level\" });\noutputs.declare({ id: \"level\", kind: \"line\" });\nexport function onBar(ctx) { ctx.outputs.line(\"level\", 10); }\n"}');
INSERT INTO onbar_versions (tenant, id, version, digest, flow_id, flow_revision, published_at, manifest, files) VALUES ('acme', 'level', 2, '34c2a0729173ec5906c49a91c8f00d7134d07dffc5152f4bf4a61e650f94647b', NULL, NULL, 1798186704880, '{"site":{"path":"main.js","line":1,"column":1},"kind":"indicator","name":"Level","short_name":null,"description":null,"warmup_bars":0,"warmup_days":0,"lookback_bars":5000,"params":{},"events":{},"outputs":{"level":{"site":{"path":"main.js","line":2,"column":9},"id":"level","kind":"line","label":null,"color":null,"pane":"price","mode":null,"bars":null,"event_ids":null}},"timeframes":[],"dependencies":{}}', '{"main.js":"meta({ kind: \"indicator\", name: \"Level\" });\noutputs.declare({ id: \"level\", kind: \"line\" });\nexport function onBar(ctx) { ctx.outputs.line(\"level\", 20); }\n"}');
INSERT INTO onbar_versions (tenant, id, version, digest, flow_id, flow_revision, published_at, manifest, files) VALUES ('acme', 'above', 1, '4118b7060869d222e3c6a1baa56158eaf5791b545d0812e4bc55cf1f92a691f4', 'idea', 2, 1798186705178, '{"site":{"path":"main.js","line":2,"column":1},"kind":"flow","name":"Above","short_name":null,"description":"Closes above the level","warmup_bars":1,"warmup_days":0,"lookback_bars":5000,"params":{"margin":{"site":{"path":"main.js","line":4,"column":8},"id":"margin","type":"number","default":0.5,"description":null,"min":0,"max":null,"options":null}},"events":{"above":{"site":{"path":"main.js","line":5,"column":8},"id":"above","description":null,"intent":"long","payload":{"nth":{"type":"integer","description":"Count","nullable":false}},"once_per":null,"paint":"marker","color":null}},"outputs":{"zone":{"site":{"path":"main.js","line":6,"column":9},"id":"zone","kind":"range","label":null,"color":null,"pane":"price","mode":"fixed","bars":2,"event_ids":null}},"timeframes":[],"dependencies":{"level":{"site":{"path":"main.js","line":3,"column":26},"kind":"indicator","id":"level","version":1,"alias":"level","params":{}}}}', '{"lib/words.js":"export const label = \"Above ↑\";\n","main.js":"import { label } from \"./lib/words.js\";\nmeta({ kind: \"flow\", name: \"Above\", description: \"Closes above the level\", warmupBars: 1 });\nconst level = indicators.use({ indicatorId: \"level\", version: 1, alias: \"level\" });\nparams.declare({ id: \"margin\", type: \"number\", default: 0.5, min: 0 });\nevents.declare({ id: \"above\", intent: \"long\", payload: { nth: { type: \"integer\", description: \"Count\" } } });\noutputs.declare({ id: \"zone\", kind: \"range\", mode: \"fixed\", bars: 2 });\nexport function onBar(ctx) {\n  if (ctx.close <= level.value(\"level\") + ctx.params.margin) return;\n  ctx.accum.count = (ctx.accum.count ?? 0) + 1;\n  ctx.emit(\"above\", { label, subtitle: \"sub\", payload: { nth: ctx.accum.count } });\n}\n"}');
SELECT pg_catalog.setval('onbar_collections_id_seq', 2, true);
ALTER TABLE ONLY onbar_approvals
    ADD CONSTRAINT onbar_approvals_pkey PRIMARY KEY (tenant, flow_id, indicator_id, version);
ALTER TABLE ONLY onbar_bars
    ADD CONSTRAINT onbar_bars_pkey PRIMARY KEY (collection_id, first_index);
ALTER TABLE ONLY onbar_other_bars
    ADD CONSTRAINT onbar_other_bars_pkey PRIMARY KEY (collection_id, symbol, first_index);
ALTER TABLE ONLY onbar_collections
    ADD CONSTRAINT onbar_collections_pkey PRIMARY KEY (id);
ALTER TABLE ONLY onbar_events
    ADD CONSTRAINT onbar_events_pkey PRIMARY KEY (collection_id, bar_time, "position");
ALTER TABLE ONLY onbar_flows
    ADD CONSTRAINT onbar_flows_pkey PRIMARY KEY (tenant, id);
ALTER TABLE ONLY onbar_format
    ADD CONSTRAINT onbar_format_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY onbar_notes
    ADD CONSTRAINT onbar_notes_pkey PRIMARY KEY (tenant, flow_id, name);
ALTER TABLE ONLY onbar_revisions
    ADD CONSTRAINT onbar_revisions_pkey PRIMARY KEY (tenant, flow_id, revision);
ALTER TABLE ONLY onbar_versions
    ADD CONSTRAINT onbar_versions_pkey PRIMARY KEY (tenant, id, version);
CREATE UNIQUE INDEX onbar_collections_live ON onbar_collections USING btree (tenant, digest) WHERE (NOT staged);
CREATE INDEX onbar_collections_published ON onbar_collections USING btree (tenant, published_id);
ALTER TABLE ONLY onbar_approvals
    ADD CONSTRAINT onbar_approvals_flow FOREIGN KEY (tenant, flow_id) REFERENCES onbar_flows(tenant, id) ON DELETE CASCADE;
ALTER TABLE ONLY onbar_other_bars
    ADD CONSTRAINT onbar_other_bars_collection FOREIGN KEY (collection_id) REFERENCES onbar_collections(id) ON DELETE CASCADE;
ALTER TABLE ONLY onbar_bars
    ADD CONSTRAINT onbar_bars_collection FOREIGN KEY (collection_id) REFERENCES onbar_collections(id) ON DELETE CASCADE;
ALTER TABLE ONLY onbar_events
    ADD CONSTRAINT onbar_events_collection FOREIGN KEY (collection_id) REFERENCES onbar_collections(id) ON DELETE CASCADE;
ALTER TABLE ONLY onbar_notes
    ADD CONSTRAINT onbar_notes_flow FOREIGN KEY (tenant, flow_id) REFERENCES onbar_flows(tenant, id) ON DELETE CASCADE;
ALTER TABLE ONLY onbar_revisions
    ADD CONSTRAINT onbar_revisions_flow FOREIGN KEY (tenant, flow_id) REFERENCES onbar_flows(tenant, id) ON DELETE CASCADE;
ALTER TABLE onbar_flows ADD COLUMN settings TEXT;
ALTER TABLE onbar_flows ADD COLUMN note_changes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE onbar_revisions ADD COLUMN author TEXT;
ALTER TABLE onbar_revisions ADD COLUMN restored_from INTEGER;
UPDATE onbar_flows SET settings = '{"params":{"margin":2}}' WHERE id = 'idea';
UPDATE onbar_revisions SET author = 'agent' WHERE revision = 2;
CREATE TABLE onbar_watches (tenant TEXT NOT NULL, digest TEXT NOT NULL, started_at BIGINT NOT NULL, PRIMARY KEY (tenant, digest));
INSERT INTO onbar_watches VALUES ('acme', 'a', 1704067200000);
CREATE TABLE onbar_alerts (id BIGSERIAL PRIMARY KEY, tenant TEXT NOT NULL, queue TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO onbar_alerts (tenant, queue, body) VALUES ('acme', 'a:b', '{"id":"evt_1"}');
ALTER TABLE onbar_collections ADD COLUMN event_bytes BIGINT DEFAULT '0' NOT NULL;
UPDATE onbar_collections SET event_bytes = 180;
CREATE TABLE onbar_streams (id TEXT NOT NULL, tenant TEXT NOT NULL, expires_at BIGINT NOT NULL, PRIMARY KEY (id));
CREATE INDEX onbar_streams_tenant ON onbar_streams (tenant);
INSERT INTO onbar_streams VALUES ('a', 'acme', 1704067200000);
