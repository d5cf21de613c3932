-- A view of each table that 'goscope export -format parquet' wrote. First name its folder:
--   SET VARIABLE dataset = 'fleet';

-- Without the last option, a service named 007 would become a number.
CREATE OR REPLACE MACRO goscope_table(name) AS TABLE
FROM read_parquet(getvariable('dataset') || '/' || name || '/*/*/data.parquet', hive_partitioning = true, hive_types_autocast = false);

CREATE OR REPLACE VIEW recordings AS FROM goscope_table('recordings');
CREATE OR REPLACE VIEW stacks AS FROM goscope_table('stacks');
CREATE OR REPLACE VIEW spans AS FROM goscope_table('spans');
CREATE OR REPLACE VIEW goroutines AS FROM goscope_table('goroutines');
CREATE OR REPLACE VIEW tasks AS FROM goscope_table('tasks');
CREATE OR REPLACE VIEW regions AS FROM goscope_table('regions');
CREATE OR REPLACE VIEW gc_cycles AS FROM goscope_table('gc_cycles');
CREATE OR REPLACE VIEW pauses AS FROM goscope_table('pauses');
CREATE OR REPLACE VIEW samples AS FROM goscope_table('samples');
CREATE OR REPLACE VIEW profiles AS FROM goscope_table('profiles');
CREATE OR REPLACE VIEW findings AS FROM goscope_table('findings');
