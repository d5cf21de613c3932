-- A view of each table that 'goscope export -format parquet' wrote, for clickhouse local or chdb. First name its folder:
--   CREATE FUNCTION dataset AS () -> 'fleet';

-- ClickHouse's own reading of partitions would leave a name percent-encoded, and make 007 a number.
SET use_hive_partitioning = 0;
CREATE OR REPLACE FUNCTION service_of AS path -> decodeURLComponent(extract(path, '/service=([^/]*)/[^/]*/[^/]*$'));
CREATE OR REPLACE FUNCTION recording_of AS path -> extract(path, '/recording=([^/]*)/[^/]*$');

CREATE OR REPLACE VIEW recordings AS SELECT service_of(_path) AS service, recording_of(_path) AS recording, *
FROM file(dataset() || '/recordings/*/*/data.parquet', Parquet);
CREATE OR REPLACE VIEW stacks AS SELECT service_of(_path) AS service, recording_of(_path) AS recording, *
FROM file(dataset() || '/stacks/*/*/data.parquet', Parquet);
CREATE OR REPLACE VIEW spans AS SELECT service_of(_path) AS service, recording_of(_path) AS recording, *
FROM file(dataset() || '/spans/*/*/data.parquet', Parquet);
CREATE OR REPLACE VIEW goroutines AS SELECT service_of(_path) AS service, recording_of(_path) AS recording, *
FROM file(dataset() || '/goroutines/*/*/data.parquet', Parquet);
CREATE OR REPLACE VIEW tasks AS SELECT service_of(_path) AS service, recording_of(_path) AS recording, *
FROM file(dataset() || '/tasks/*/*/data.parquet', Parquet);
CREATE OR REPLACE VIEW regions AS SELECT service_of(_path) AS service, recording_of(_path) AS recording, *
FROM file(dataset() || '/regions/*/*/data.parquet', Parquet);
CREATE OR REPLACE VIEW gc_cycles AS SELECT service_of(_path) AS service, recording_of(_path) AS recording, *
FROM file(dataset() || '/gc_cycles/*/*/data.parquet', Parquet);
CREATE OR REPLACE VIEW pauses AS SELECT service_of(_path) AS service, recording_of(_path) AS recording, *
FROM file(dataset() || '/pauses/*/*/data.parquet', Parquet);
CREATE OR REPLACE VIEW samples AS SELECT service_of(_path) AS service, recording_of(_path) AS recording, *
FROM file(dataset() || '/samples/*/*/data.parquet', Parquet);
CREATE OR REPLACE VIEW profiles AS SELECT service_of(_path) AS service, recording_of(_path) AS recording, *
FROM file(dataset() || '/profiles/*/*/data.parquet', Parquet);
-- Older files lack the last five columns, and ClickHouse would infer the columns from one file.
CREATE OR REPLACE VIEW findings AS SELECT service_of(_path) AS service, recording_of(_path) AS recording, *
FROM file(dataset() || '/findings/*/*/data.parquet', Parquet, '
    number Int64, symptom_of Nullable(Int64), id String, severity String, summary String, advice String,
    func Nullable(String), file Nullable(String), line Nullable(Int64), cost_kind String, cost_ns Nullable(Int64),
    from_ns Nullable(Int64), to_ns Nullable(Int64), evidence Map(String, Float64),
    inside Nullable(String), inside_file Nullable(String), inside_line Nullable(Int64),
    via Nullable(String), task Nullable(String)');
