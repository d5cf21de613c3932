-- Which deploy made the tail worse? Each version's tasks beside those of the version first seen before it, worst change first.
-- Percentiles are exact, over all of a version's recordings. An incomplete task has lasted at least so long, so it can only raise them.
WITH deploys AS (
    SELECT r.service AS service, t.name AS task, coalesce(r.version, '(unknown)') AS deploy, min(r.start_time) AS first_seen,
           count(DISTINCT r.recording) AS recording_count, count(*) FILTER (NOT t.incomplete) AS tasks_count,
           greatest(quantile_disc(t.duration_ns, 0.5), quantile_disc(t.duration_ns, 0.5) FILTER (NOT t.incomplete)) AS p50_ns,
           greatest(quantile_disc(t.duration_ns, 0.99), quantile_disc(t.duration_ns, 0.99) FILTER (NOT t.incomplete)) AS p99_ns,
           max(t.duration_ns) AS max_ns
    FROM tasks AS t JOIN recordings AS r ON t.recording = r.recording
    GROUP BY 1, 2, 3
    HAVING tasks_count > 0
), compared AS (
    SELECT *, lag(deploy) OVER in_order AS previous_deploy, lag(p99_ns) OVER in_order AS previous_p99_ns
    FROM deploys
    WINDOW in_order AS (PARTITION BY service, task ORDER BY first_seen, deploy)
)
SELECT *, round(p99_ns / nullif(previous_p99_ns, 0), 3) AS p99_ratio
FROM compared
ORDER BY p99_ratio DESC NULLS LAST, service, task, first_seen;
