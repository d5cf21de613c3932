-- Loads the recordings that the cluster lacks, from the export in object storage. First name it:
--   SET param_dataset = 'https://BUCKET.s3.amazonaws.com/tables';
-- The credentials are those of the server's configuration.

SET use_hive_partitioning = 0, distributed_foreground_insert = 1;

-- The list is fixed first and its table is filled last, so that no recording counts as loaded without its rows.
CREATE OR REPLACE TEMPORARY TABLE fresh AS
SELECT recording_of(_path) AS id FROM s3({dataset:String} || '/recordings/*/*/data.parquet', Parquet)
WHERE id NOT IN (SELECT recording FROM recordings);

INSERT INTO stacks_all SELECT service_of(_path), recording_of(_path), _row_number,
    stack, func, file, line, funcs
FROM s3({dataset:String} || '/stacks/*/*/data.parquet', Parquet) WHERE recording_of(_path) IN fresh;

INSERT INTO tasks_all SELECT service_of(_path), recording_of(_path), _row_number,
    name, end_ns, duration_ns, incomplete, exec_ns, sched_wait_ns, syscall_ns, block_ns, trace_id, span_id
FROM s3({dataset:String} || '/tasks/*/*/data.parquet', Parquet) WHERE recording_of(_path) IN fresh;

INSERT INTO pauses_all SELECT service_of(_path), recording_of(_path), _row_number,
    end_ns, duration_ns, reason, stack
FROM s3({dataset:String} || '/pauses/*/*/data.parquet', Parquet) WHERE recording_of(_path) IN fresh;

INSERT INTO profiles_all SELECT service_of(_path), recording_of(_path), _row_number,
    type, stack, value, unit, labels
FROM s3({dataset:String} || '/profiles/*/*/data.parquet', Parquet) WHERE recording_of(_path) IN fresh;

-- The columns are spelt out because older files lack the last three.
INSERT INTO findings_all SELECT service_of(_path), recording_of(_path), _row_number,
    number, symptom_of, id, severity, summary, func, cost_kind, cost_ns, inside, via, task
FROM s3({dataset:String} || '/findings/*/*/data.parquet', Parquet, '
    number Int64, symptom_of Nullable(Int64), id String, severity String, summary String, func Nullable(String),
    cost_kind String, cost_ns Nullable(Int64), inside Nullable(String), via Nullable(String), task Nullable(String)')
WHERE recording_of(_path) IN fresh;

INSERT INTO recordings_all SELECT service_of(_path), recording_of(_path), _row_number,
    start_time, end_time, version, host, path, triggered_by, gc_pause_bound_ns
FROM s3({dataset:String} || '/recordings/*/*/data.parquet', Parquet) WHERE recording_of(_path) IN fresh;
