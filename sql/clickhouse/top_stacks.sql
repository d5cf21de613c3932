-- The ten heaviest stacks of each service, innermost call first. Stacks that differ only in their lines count as one.
-- First name the profile: cpu, allocs, block or mutex. For the others, which are snapshots, only the share means anything.
--   SET param_type = 'cpu';
WITH totals AS (
    SELECT p.service AS service, s.funcs AS funcs, p.unit AS unit, sum(toInt128(p.value)) AS total, count(DISTINCT p.recording) AS recording_count
    FROM profiles AS p JOIN stacks AS s ON s.recording = p.recording AND s.stack = p.stack
    WHERE p.type = {type:String}
    GROUP BY 1, 2, 3
)
SELECT service, total, unit, round(total / sum(total) OVER (PARTITION BY service), 4) AS share, recording_count, arrayStringConcat(funcs, ' < ') AS calls
FROM totals
QUALIFY row_number() OVER (PARTITION BY service ORDER BY total DESC, funcs) <= 10
ORDER BY service, total DESC, calls;
