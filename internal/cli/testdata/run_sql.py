"""Runs SQL on duckdb or clickhouse. Reads a JSON list of scripts, and prints the rows of each one's last statement."""
import json
import re
import sys

if sys.argv[1] == "duckdb":
    import duckdb

    db = duckdb.connect(config={"autoinstall_known_extensions": False})

    def run(statement):
        result = db.sql(statement)
        if result is None:
            return []
        return [json.loads(row) for (row,) in result.query("answer", "SELECT to_json(answer) FROM answer").fetchall()]
else:
    from chdb import session

    db = session.Session()
    db.query("SET output_format_json_quote_64bit_integers = 0")

    def run(statement):
        return [json.loads(row) for row in db.query(statement, "JSONEachRow").bytes().splitlines()]

answers = []
for script in json.load(sys.stdin):
    rows = []
    for statement in re.sub(r"(?m)^--.*$", "", script).split(";\n"):
        if statement.strip():
            rows = run(statement)
    answers.append(rows)
json.dump(answers, sys.stdout)
db.close()
