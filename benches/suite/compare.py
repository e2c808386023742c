"""Holding two files of results against each other."""

from __future__ import annotations

from .results import Figure, Results

# Fewer runs say too little about their noise.
LEAST_RUNS = 3
# The ranges of three runs each lie apart by chance one time in ten, so a change must also be this large.
LEAST_CHANGE = 0.05


def noise(figure: Figure) -> str:
    """Half the range of its runs, against their median."""
    if len(figure.runs) < LEAST_RUNS or figure.median == 0:
        return "?"
    half_range = (max(figure.runs) - min(figure.runs)) / 2
    return f"{half_range / figure.median:.0%}"


def verdict(before: Figure, after: Figure) -> str:
    if min(len(before.runs), len(after.runs)) < LEAST_RUNS:
        return "too few runs to tell"
    if abs(after.median - before.median) <= LEAST_CHANGE * before.median:
        return "same"
    if min(after.runs) > max(before.runs):
        return "worse"
    if max(after.runs) < min(before.runs):
        return "better"
    return "within noise"


def comparison(before: Results, after: Results) -> list[str]:
    lines = []
    for fact, earlier in before.machine.items():
        if after.machine.get(fact) != earlier:
            lines.append(f"The machines differ in {fact}: {earlier}, and then {after.machine.get(fact)}.")
    for name, new in after.figures.items():
        old = before.figures.get(name)
        if old is None:
            lines.append(f"{name}: only in the second file")
            continue
        values = f"{old.median:g} ±{noise(old)} to {new.median:g} ±{noise(new)} {new.unit}"
        lines.append(f"{name}: {values}, {verdict(old, new)}")
    lines += [f"{name}: only in the first file" for name in before.figures if name not in after.figures]
    return lines
