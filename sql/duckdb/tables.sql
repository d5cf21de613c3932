-- A view of each table that 'goscope export -format parquet' wrote. First name its folder:
--   SET VARIABLE dataset = 'fleet';

-- Files of different releases have different columns, so they are matched by name.
-- Without the last option, a service named 007 would become a number.
CREATE OR REPLACE MACRO goscope_table(name) AS TABLE
FROM read_parquet(getvariable('dataset') || '/' || name || '/*/*/data.parquet', union_by_name = true,
    hive_partitioning = true, hive_types_autocast = false);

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
-- The second half has no rows. It supplies the columns that a folder of older files lacks.
CREATE OR REPLACE VIEW findings AS FROM goscope_table('findings')
UNION ALL BY NAME
SELECT NULL::VARCHAR AS inside, NULL::VARCHAR AS inside_file, NULL::BIGINT AS inside_line,
       NULL::VARCHAR AS via, NULL::VARCHAR AS task
WHERE false;
