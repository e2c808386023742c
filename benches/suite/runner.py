"""Running programs under the clock."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .results import Results

Words = Sequence["str | Path"]
MIB = 1 << 20


class Failed(Exception):
    """A program has failed, with these last words."""


@dataclass
class Run:
    seconds: float
    resident_mib: float
    output: str


@dataclass
class Runner:
    wavelens: Path
    scratch: Path
    runs: int
    results: Results

    @property
    def cache(self) -> Path:
        return self.scratch / "cache"

    def environment(self) -> dict[str, str]:
        """A run must neither read nor change the user's own cache and settings."""
        return {**os.environ, "WAVELENS_CACHE_DIR": str(self.cache), "WAVELENS_CONFIG_DIR": str(self.scratch / "settings")}

    def empty_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def run(self, command: Words, cores: int | None = None) -> Run:
        if cores is not None:
            chosen = sorted(os.sched_getaffinity(0))[:cores]
            command = ["taskset", "--cpu-list", ",".join(map(str, chosen)), *command]
        output = self.scratch / "output"
        errors = self.scratch / "errors"
        with output.open("wb") as out, errors.open("wb") as err:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=out, stderr=err, env=self.environment())
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise Failed(errors.read_text(encoding="utf-8", errors="replace").strip()[-200:])
        return Run(seconds, usage.ru_maxrss / 1024, output.read_text(encoding="utf-8", errors="replace"))

    def skip(self, job: str, cause: str) -> None:
        self.results.skipped[job] = cause
        print(f"Skipped {job}: {cause}", file=sys.stderr)


def files_of(trace: Path) -> list[Path]:
    return [file for file in trace.rglob("*") if file.is_file()] if trace.is_dir() else [trace]


def drop_from_file_cache(trace: Path) -> None:
    for file in files_of(trace):
        with file.open("rb") as opened:
            # Only pages that are on the disk already can be dropped.
            os.fsync(opened.fileno())
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
