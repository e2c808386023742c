"""Imports, exports and the report, each as a whole command."""

from __future__ import annotations

import json
import os
from pathlib import Path

from .runner import Runner, drop_from_file_cache, files_of

EXPORTS = {"chrome-json": "json", "perfetto": "pftrace"}


def synthetic_inputs(runner: Runner) -> list[Path]:
    inputs = {
        "30M-tokens": ["--tokens", "30M"],
        "30M-tokens-raw": ["--tokens", "30M", "--raw"],
        "3M-events.db": ["--events", "3M"],
    }
    paths = [runner.scratch / name for name in inputs]
    for path, flags in zip(paths, inputs.values()):
        runner.run([runner.wavelens, "generate", *flags, path])
    return paths


def kind_of(runner: Runner, trace: Path) -> str:
    kind: str = json.loads(runner.run([runner.wavelens, "info", trace, "--format", "json"]).output)["kind"]
    return kind


def imports(runner: Runner, trace: Path) -> None:
    """On one core, on two and on all, and on all from a cold file cache."""
    all_cores = len(os.sched_getaffinity(0))
    command: list[str | Path] = [runner.wavelens, "info", trace]
    add = runner.results.add
    add(f"input {trace.name}", "size", "MB", sum(file.stat().st_size for file in files_of(trace)) / 1e6)
    for _ in range(runner.runs):
        runner.empty_cache()
        drop_from_file_cache(trace)
        add(f"import {trace.name}, cold", "time", "s", runner.run(command).seconds)
        for cores in sorted({1, min(2, all_cores), all_cores}):
            runner.empty_cache()
            add(f"import {trace.name}, {cores} core{'s' * (cores > 1)}", "time", "s", runner.run(command, cores).seconds)


def report(runner: Runner, trace: Path) -> None:
    """From a store that is built already."""
    runner.run([runner.wavelens, "info", trace])
    for _ in range(runner.runs):
        run = runner.run([runner.wavelens, "report", trace])
        runner.results.add(f"report {trace.name}", "time", "s", run.seconds)
        runner.results.add(f"report {trace.name}", "resident", "MiB", run.resident_mib)


def exports(runner: Runner, trace: Path) -> None:
    """From a store that is built already. What they write is imported in turn."""
    for target, extension in EXPORTS.items():
        export = runner.scratch / f"{trace.name}.{extension}"
        runner.run([runner.wavelens, "info", trace])
        for _ in range(runner.runs):
            export.unlink(missing_ok=True)
            run = runner.run([runner.wavelens, "export", trace, "--to", target, "-o", export])
            runner.results.add(f"export {export.name}", "time", "s", run.seconds)
        imports(runner, export)
        if extension == "json":
            runner.run(["gzip", "--keep", export])
            packed = export.with_name(f"{export.name}.gz")
            imports(runner, packed)
            for _ in range(runner.runs):
                runner.results.add(f"gzip --test {packed.name}", "time", "s", runner.run(["gzip", "--test", packed]).seconds)
            packed.unlink()
        export.unlink()
