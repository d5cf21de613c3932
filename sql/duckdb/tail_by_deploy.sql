-- Which deploy made the tail worse? Each version's tasks beside those of the version first seen before it, worst change first.
-- Percentiles are exact, over the complete tasks of all of a version's recordings.
WITH deploys AS (
    SELECT r.service AS service, t.name AS task, coalesce(r.version, '(unknown)') AS deploy, min(r.start_time) AS first_seen,
           count(DISTINCT r.recording) AS recording_count, count(*) AS tasks_count,
           quantile_disc(t.duration_ns, 0.5) AS p50_ns, quantile_disc(t.duration_ns, 0.99) AS p99_ns, max(t.duration_ns) AS max_ns
    FROM tasks AS t JOIN recordings AS r ON t.recording = r.recording
    WHERE NOT t.incomplete
    GROUP BY 1, 2, 3
), compared AS (
    SELECT *, lag(deploy) OVER in_order AS previous_deploy, lag(p99_ns) OVER in_order AS previous_p99_ns
    FROM deploys
    WINDOW in_order AS (PARTITION BY service, task ORDER BY first_seen, deploy)
)
SELECT *, round(p99_ns / nullif(previous_p99_ns, 0), 3) AS p99_ratio
FROM compared
ORDER BY p99_ratio DESC NULLS LAST, service, task, first_seen;
