"""Runs all that this machine can, or compares the results of two runs."""

from __future__ import annotations

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

from . import commands, frames, peers
from .charts import write_charts
from .compare import comparison
from .results import Results
from .runner import Failed, Runner

GROUPS = ["frames", "largest", "window", "imports", "traces", "peers"]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m benches.suite", description=__doc__)
    jobs = parser.add_subparsers(dest="job", required=True)
    run = jobs.add_parser("run", help="write results.json and the charts")
    run.add_argument("traces", nargs="*", type=Path, help="real traces and workload folders, beside the synthetic ones")
    run.add_argument("--wavelens", type=Path, default=Path("target/release/wavelens"))
    run.add_argument("--out", type=Path, default=Path("target/bench"))
    run.add_argument("--runs", type=int, default=3)
    run.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    compare = jobs.add_parser("compare", help="say what has changed by more than its noise")
    compare.add_argument("before", type=Path)
    compare.add_argument("after", type=Path)
    return parser.parse_args()


def run_commands(runner: Runner, trace: Path) -> None:
    commands.imports(runner, trace)
    commands.report(runner, trace)
    if trace.suffix in (".db", ".rpd"):
        commands.exports(runner, trace)


def run_groups(runner: Runner, groups: list[str], traces: list[Path]) -> None:
    probe = frames.play(runner, ["--tokens", "10K", "--frames", "1"])
    runner.results.machine["adapter"] = probe["adapter"]
    workloads = [trace for trace in traces if commands.kind_of(runner, trace) == "profile"]
    timed = [trace for trace in traces if trace not in workloads]
    # First, while the disk has the most room.
    if "largest" in groups:
        frames.largest(runner, probe["software"])
    if "frames" in groups:
        frames.synthetic(runner, probe["software"])
    if "window" in groups:
        frames.presented(runner)
    if "imports" in groups:
        for trace in commands.synthetic_inputs(runner):
            run_commands(runner, trace)
    if "traces" in groups:
        frames.real(runner, timed)
        for trace in timed:
            run_commands(runner, trace)
    if "peers" in groups:
        for workload in workloads:
            peers.metrics(runner, workload)
        for trace in timed:
            if trace.name.endswith(".json.gz"):
                peers.operators(runner, trace)
            else:
                peers.first_open(runner, trace)


def main() -> None:
    options = arguments()
    if options.job == "compare":
        print("\n".join(comparison(Results.load(options.before), Results.load(options.after))))
        return
    results = Results({"system": platform.platform(), "cores": str(len(os.sched_getaffinity(0)))})
    options.out.mkdir(parents=True, exist_ok=True)
    # The system's own folder for temporary files may be held in memory.
    with tempfile.TemporaryDirectory(dir=options.out) as scratch:
        runner = Runner(options.wavelens.resolve(), Path(scratch).resolve(), options.runs, results)
        try:
            run_groups(runner, options.only, [trace.resolve() for trace in options.traces])
        except Failed as failure:
            sys.exit(f"The benchmark stopped early: {failure}")
        finally:
            results.save(options.out / "results.json")
    write_charts(results, options.out)
    print(f"Wrote {len(results.figures)} figures to {options.out / 'results.json'}, and the charts beside it.")


if __name__ == "__main__":
    main()
