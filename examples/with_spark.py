"""Exports each rank's trace on a worker, and prints the run's steps, operators and stragglers as JSON.

Usage: spark-submit examples/with_spark.py DATA_SET TRACE...

Every worker needs wavelens on its PATH, and must see all paths under the same names.
"""

import json
import subprocess
import sys
from pathlib import Path

from pyspark.sql import SparkSession

QUERIES = sorted(Path(__file__).with_name("queries").glob("*.sql"))
TABLES = ["events", "arguments", "steps", "operators"]
# A slow trace then holds up only a few others.
TASKS_PER_CORE = 4


def main(data_set: Path, traces: list[Path]) -> None:
    def export(trace: Path) -> None:
        subprocess.run(["wavelens", "export", trace, "--to", "parquet", "-o", data_set], check=True)

    spark = SparkSession.builder.appName("wavelens").getOrCreate()
    cluster = spark.sparkContext
    cluster.parallelize(traces, TASKS_PER_CORE * cluster.defaultParallelism).foreach(export)
    for table in TABLES:
        spark.read.parquet(str(data_set / table)).createTempView(table)
    answers = {}
    for query in QUERIES:
        rows = spark.sql(query.read_text(encoding="utf-8")).collect()
        answers[query.stem] = [row.asDict() for row in rows]
    print(json.dumps(answers, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), [Path(trace).resolve() for trace in sys.argv[2:]])
