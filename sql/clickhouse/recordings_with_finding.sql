-- Which recordings hold a finding, as a cause or as a symptom? A row for each place, costliest first. First name it:
--   SET param_finding = 'lock-contention';
SELECT r.service AS service, r.version AS version, r.host AS host, r.start_time AS start_time, f.severity AS severity,
       f.cost_kind AS cost_kind, f.cost_ns AS cost_ns, f.symptom_of IS NOT NULL AS symptom, f.func AS func,
       f.summary AS summary, r.path AS path, f.inside AS inside, f.via AS via, f.task AS task
FROM findings AS f JOIN recordings AS r ON f.recording = r.recording
WHERE f.id = {finding:String}
ORDER BY cost_ns DESC NULLS LAST, path;
