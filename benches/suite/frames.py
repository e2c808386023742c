"""Frames, responses and stores, as `wavelens bench` measures them."""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path
from typing import Any

from .runner import MIB, Runner, Words

# Each token of these differs from its neighbours. The zooms give one a few pixels, one, and less.
WORST_CASES = [f"--tokens 100M --irregular --hold-zoom {cycles}" for cycles in (3000, 10_000, 100_000)]
ON_ANY_DRIVER = ["--tokens 10M", "--tokens 100M", "--events 10M", *WORST_CASES]
ON_A_GPU = [
    "--tokens 1M",
    "--tokens 1B --every-view",
    "--tokens 1B --size 3840x2160",
    "--tokens 1B --isa-lines 100K",
    "--events 100M",
    "--events 100M --size 3840x2160",
    "--events 10M --irregular",
]
LARGEST = "--tokens 10B"
LARGEST_STORE_BYTES = 63e9


def play(runner: Runner, words: Words, prefix: Words = ()) -> dict[str, Any]:
    report: dict[str, Any] = json.loads(runner.run([*prefix, runner.wavelens, "bench", "--format", "json", *words]).output)
    return report


def add_play(runner: Runner, job: str, played: dict[str, Any]) -> None:
    add = runner.results.add
    add(job, "median", "ms", played["frame_ms"]["p50"])
    add(job, "p99", "ms", played["frame_ms"]["p99"])
    add(job, "slowest", "ms", played["frame_ms"]["max"])
    add(job, "empty", "ms", played["empty_frame_ms"]["p50"])
    add(job, "median quads", "quads", played["quads_per_frame"]["p50"])
    add(job, "most quads", "quads", played["quads_per_frame"]["max"])
    add(job, "first picture", "ms", played["first_picture_ms"])
    for part, times in played["part_ms"].items():
        add(job, f"{part}, median", "ms", times["p50"])


def measure(runner: Runner, name: str, words: Words, runs: int) -> None:
    add = runner.results.add
    job = f"frames {name.removesuffix(' --every-view')}"
    for _ in range(runs):
        report = play(runner, words)
        add_play(runner, job, report)
        for view in report.get("views", []):
            add_play(runner, f"{job} --view {view['view']}{' --rows fit' * view['fits_rows']}", view)
        add(job, "build", "s", report["build_s"])
        add(job, "memory while building", "MiB", report["build_anonymous_bytes"] / MIB)
        add(job, "store", "bytes each", report["store_bytes"] / report["items"])
        if report["preview_s"] is not None:
            add(job, "first part", "s", report["preview_s"])
        for query, milliseconds in report.get("query_ms", {}).items():
            add(job, query, "ms", milliseconds)
        for response in ("target_wave_ms", "clock_range_ms", "hide_track_ms"):
            if response in report:
                add(job, response.removesuffix("_ms").replace("_", " "), "ms", report[response]["p50"])


def synthetic(runner: Runner, is_software: bool) -> None:
    for flags in ON_ANY_DRIVER if is_software else ON_ANY_DRIVER + ON_A_GPU:
        measure(runner, flags, flags.split(), runner.runs)


def largest(runner: Runner, is_software: bool) -> None:
    if is_software or shutil.disk_usage(runner.scratch).free < LARGEST_STORE_BYTES:
        runner.skip(f"frames {LARGEST}", "it needs a GPU, and 63 GB for its store")
    else:
        measure(runner, LARGEST, LARGEST.split(), 1)


def real(runner: Runner, traces: list[Path]) -> None:
    for trace in traces:
        measure(runner, trace.name, [trace], runner.runs)


def presented(runner: Runner) -> None:
    """In a real window."""
    job = "window --tokens 100M"
    has_display = "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if not has_display and shutil.which("xvfb-run") is None:
        runner.skip(job, "there is neither a display nor xvfb-run")
        return
    prefix = [] if has_display else ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24"]
    for _ in range(runner.runs):
        report = play(runner, ["--tokens", "100M", "--window"], prefix)
        runner.results.add(job, "median until presented", "ms", report["presented_ms"]["p50"])
        runner.results.add(job, "p99 until presented", "ms", report["presented_ms"]["p99"])
