"""Prints the steps, operators and stragglers of a Parquet export as JSON.

Usage: python3 examples/with_duckdb.py DATA_SET
"""

import json
import sys
from pathlib import Path

import duckdb

QUERIES = sorted(Path(__file__).with_name("queries").glob("*.sql"))
TABLES = ["events", "arguments", "steps", "operators"]


def main(data_set: str) -> None:
    for table in TABLES:
        duckdb.read_parquet(f"{data_set}/{table}/*/*.parquet", hive_partitioning=True).create_view(table)
    answers = {}
    for query in QUERIES:
        cursor = duckdb.execute(query.read_text(encoding="utf-8"))
        columns = [column[0] for column in cursor.description]
        answers[query.stem] = [dict(zip(columns, row)) for row in cursor.fetchall()]
    print(json.dumps(answers, indent=1))


if __name__ == "__main__":
    main(sys.argv[1])
