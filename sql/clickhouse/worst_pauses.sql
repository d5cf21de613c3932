-- The worst pauses fleet-wide: the longest of each recording, and the code that caused it.
-- Without a trace only the metrics tell, of the GC's pauses alone, and as an upper bound.
WITH longest AS (
    SELECT recording, duration_ns, end_ns - duration_ns AS start_ns, reason, stack
    FROM pauses
    QUALIFY row_number() OVER (PARTITION BY recording ORDER BY duration_ns DESC, end_ns DESC) = 1
)
SELECT coalesce(p.duration_ns, r.gc_pause_bound_ns) AS pause_ns, p.duration_ns IS NULL AS upper_bound,
       r.service AS service, r.version AS version, r.host AS host, r.start_time AS start_time,
       p.start_ns AS start_ns, p.reason AS reason, s.func AS func, r.path AS path
FROM recordings AS r
LEFT JOIN longest AS p ON p.recording = r.recording
LEFT JOIN stacks AS s ON s.recording = p.recording AND s.stack = p.stack
WHERE coalesce(p.duration_ns, r.gc_pause_bound_ns) IS NOT NULL
ORDER BY pause_ns DESC, path
LIMIT 20
SETTINGS join_use_nulls = 1;
