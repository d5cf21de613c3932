-- The tables and columns that the shipped questions need, on a cluster named goscope. load.sql fills them.
-- Each has three layers: a replicated table on every shard, a distributed one over those, and the view that queries use.
-- A row is known by its number in its file, so the views show it once even if a load was interrupted and repeated.

CREATE FUNCTION IF NOT EXISTS service_of ON CLUSTER goscope AS path -> decodeURLComponent(extract(path, '/service=([^/]*)/[^/]*/[^/]*$'));
CREATE FUNCTION IF NOT EXISTS recording_of ON CLUSTER goscope AS path -> extract(path, '/recording=([^/]*)/[^/]*$');

CREATE TABLE IF NOT EXISTS stacks_shard ON CLUSTER goscope (
    service LowCardinality(String), recording String, n Int64 CODEC(Delta, ZSTD),
    stack Int64, func Nullable(String), file Nullable(String), line Nullable(Int64), funcs Array(LowCardinality(String))
) ENGINE = ReplicatedReplacingMergeTree PARTITION BY left(recording, 6) ORDER BY (service, recording, n);
CREATE TABLE IF NOT EXISTS stacks_all ON CLUSTER goscope AS stacks_shard ENGINE = Distributed(goscope, currentDatabase(), stacks_shard, cityHash64(recording));
CREATE VIEW IF NOT EXISTS stacks ON CLUSTER goscope AS SELECT * FROM stacks_all FINAL;

CREATE TABLE IF NOT EXISTS tasks_shard ON CLUSTER goscope (
    service LowCardinality(String), recording String, n Int64 CODEC(Delta, ZSTD),
    name LowCardinality(String), end_ns Int64, duration_ns Int64, incomplete Bool, exec_ns Nullable(Int64), sched_wait_ns Nullable(Int64),
    syscall_ns Nullable(Int64), block_ns Map(String, Int64), trace_id Nullable(String), span_id Nullable(String)
) ENGINE = ReplicatedReplacingMergeTree PARTITION BY left(recording, 6) ORDER BY (service, recording, n);
CREATE TABLE IF NOT EXISTS tasks_all ON CLUSTER goscope AS tasks_shard ENGINE = Distributed(goscope, currentDatabase(), tasks_shard, cityHash64(recording));
CREATE VIEW IF NOT EXISTS tasks ON CLUSTER goscope AS SELECT * FROM tasks_all FINAL;

CREATE TABLE IF NOT EXISTS pauses_shard ON CLUSTER goscope (
    service LowCardinality(String), recording String, n Int64 CODEC(Delta, ZSTD),
    end_ns Int64, duration_ns Int64, reason LowCardinality(String), stack Int64
) ENGINE = ReplicatedReplacingMergeTree PARTITION BY left(recording, 6) ORDER BY (service, recording, n);
CREATE TABLE IF NOT EXISTS pauses_all ON CLUSTER goscope AS pauses_shard ENGINE = Distributed(goscope, currentDatabase(), pauses_shard, cityHash64(recording));
CREATE VIEW IF NOT EXISTS pauses ON CLUSTER goscope AS SELECT * FROM pauses_all FINAL;

CREATE TABLE IF NOT EXISTS profiles_shard ON CLUSTER goscope (
    service LowCardinality(String), recording String, n Int64 CODEC(Delta, ZSTD),
    type LowCardinality(String), stack Int64, value Int64, unit LowCardinality(String), labels Map(String, String)
) ENGINE = ReplicatedReplacingMergeTree PARTITION BY left(recording, 6) ORDER BY (service, recording, n);
CREATE TABLE IF NOT EXISTS profiles_all ON CLUSTER goscope AS profiles_shard ENGINE = Distributed(goscope, currentDatabase(), profiles_shard, cityHash64(recording));
CREATE VIEW IF NOT EXISTS profiles ON CLUSTER goscope AS SELECT * FROM profiles_all FINAL;

CREATE TABLE IF NOT EXISTS findings_shard ON CLUSTER goscope (
    service LowCardinality(String), recording String, n Int64 CODEC(Delta, ZSTD),
    number Int64, symptom_of Nullable(Int64), id LowCardinality(String), severity LowCardinality(String), summary String,
    func Nullable(String), cost_kind LowCardinality(String), cost_ns Nullable(Int64)
) ENGINE = ReplicatedReplacingMergeTree PARTITION BY left(recording, 6) ORDER BY (service, recording, n);
CREATE TABLE IF NOT EXISTS findings_all ON CLUSTER goscope AS findings_shard ENGINE = Distributed(goscope, currentDatabase(), findings_shard, cityHash64(recording));
-- Added apart from the rest, so that running this file again gives them to a cluster that already has the tables.
ALTER TABLE findings_shard ON CLUSTER goscope
    ADD COLUMN IF NOT EXISTS inside Nullable(String), ADD COLUMN IF NOT EXISTS via Nullable(String),
    ADD COLUMN IF NOT EXISTS task Nullable(String);
ALTER TABLE findings_all ON CLUSTER goscope
    ADD COLUMN IF NOT EXISTS inside Nullable(String), ADD COLUMN IF NOT EXISTS via Nullable(String),
    ADD COLUMN IF NOT EXISTS task Nullable(String);
CREATE OR REPLACE VIEW findings ON CLUSTER goscope AS SELECT * FROM findings_all FINAL;

CREATE TABLE IF NOT EXISTS recordings_shard ON CLUSTER goscope (
    service LowCardinality(String), recording String, n Int64 CODEC(Delta, ZSTD),
    start_time Nullable(DateTime64(6, 'UTC')), end_time Nullable(DateTime64(6, 'UTC')), version Nullable(String), host Nullable(String),
    path String, triggered_by Nullable(String), gc_pause_bound_ns Nullable(Int64)
) ENGINE = ReplicatedReplacingMergeTree PARTITION BY left(recording, 6) ORDER BY (service, recording, n);
CREATE TABLE IF NOT EXISTS recordings_all ON CLUSTER goscope AS recordings_shard ENGINE = Distributed(goscope, currentDatabase(), recordings_shard, cityHash64(recording));
CREATE VIEW IF NOT EXISTS recordings ON CLUSTER goscope AS SELECT * FROM recordings_all FINAL;
