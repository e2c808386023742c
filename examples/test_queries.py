"""Holds the queries against `wavelens report`.

wavelens must be on the PATH. RANKS names a folder of real rank*.json to try as well, and
ENGINE=spark runs the Spark form in place of DuckDB's.
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


class Queries(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["WAVELENS_CACHE_DIR"] = str(self.scratch / "cache")

    def answers(self, folder):
        traces = sorted(folder.glob("rank*.json*"))
        data_set = self.scratch / "set"
        if os.environ.get("ENGINE") == "spark":
            return json.loads(output_of("spark-submit", HERE / "with_spark.py", data_set, *traces))
        for trace in traces:
            output_of("wavelens", "export", trace, "--to", "parquet", "-o", data_set)
        return json.loads(output_of(sys.executable, HERE / "with_duckdb.py", data_set))

    def check(self, traces):
        answers = self.answers(traces)
        report = json.loads(output_of("wavelens", "report", traces, "--format", "json"))
        self.assertEqual([row["step"] for row in answers["steps"]], sorted({row["step"] for row in report["steps"]}))
        for row in answers["steps"]:
            of_ranks = [step for step in report["steps"] if step["step"] == row["step"]]
            self.assertEqual(row["slowest_ns"], max(step["gpu_ns"] for step in of_ranks))
            for key in ("compute_ns", "communication_ns", "copy_ns", "idle_ns"):
                self.assertEqual(row[key], sum(step[key] for step in of_ranks), key)
        operators = [{key: row[key] for key in ("name", "calls", "gpu_ns")} for row in report["operators"]]
        self.assertCountEqual(answers["operators"], operators)
        keys = ("waiting_ns", "times_last", "caused_waiting_ns")
        ranks = [{"rank": int(row["rank"].split()[1]), **{key: row[key] for key in keys}} for row in report["ranks"]]
        self.assertCountEqual(answers["stragglers"], ranks)
        return answers

    def test_synthetic_ranks(self):
        output_of(sys.executable, HERE / "synthetic_ranks.py", self.scratch / "ranks", "8")
        straggler = self.check(self.scratch / "ranks")["stragglers"][0]
        self.assertEqual(straggler["rank"], 5)
        self.assertEqual(straggler["times_last"], 5)

    @unittest.skipUnless("RANKS" in os.environ, "RANKS names no real ranks")
    def test_real_ranks(self):
        self.check(Path(os.environ["RANKS"]))
