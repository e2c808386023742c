"""The figures of one run of the benchmark, and their JSON file."""

from __future__ import annotations

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class Figure:
    """One thing that was measured, with its value in each run. Less is better."""

    unit: str
    runs: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.runs)


@dataclass
class Results:
    machine: dict[str, str]
    figures: dict[str, Figure] = field(default_factory=dict)
    # What this machine could not run, each with the cause.
    skipped: dict[str, str] = field(default_factory=dict)

    def add(self, job: str, name: str, unit: str, value: float) -> None:
        figure = self.figures.setdefault(f"{job}: {name}", Figure(unit))
        figure.runs.append(round(value, 4))

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")

    @staticmethod
    def load(path: Path) -> Results:
        saved = json.loads(path.read_text(encoding="utf-8"))
        figures = {name: Figure(**figure) for name, figure in saved["figures"].items()}
        return Results(saved["machine"], figures, saved["skipped"])
