"""The charts of the manual, as SVG."""

from __future__ import annotations

from html import escape
from pathlib import Path

from .results import Results

WIDTH = 760
LABEL_WIDTH = 370
BAR_WIDTH = 320
ROW_HEIGHT = 22
TITLE_HEIGHT = 40


def bar_chart(title: str, bars: dict[str, float]) -> str:
    height = TITLE_HEIGHT + ROW_HEIGHT * len(bars) + 10
    longest = max(bars.values())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12" fill="#333">',
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        f'<text x="16" y="24" font-size="14">{escape(title)}</text>',
    ]
    for row, (label, value) in enumerate(bars.items()):
        top = TITLE_HEIGHT + ROW_HEIGHT * row
        length = BAR_WIDTH * value / longest
        parts.append(f'<text x="{LABEL_WIDTH - 8}" y="{top + 12}" text-anchor="end">{escape(label)}</text>')
        parts.append(f'<rect x="{LABEL_WIDTH}" y="{top}" width="{length:.1f}" height="15" fill="#2563eb"/>')
        parts.append(f'<text x="{LABEL_WIDTH + length + 6:.1f}" y="{top + 12}">{value:.2f}</text>')
    return "\n".join([*parts, "</svg>", ""])


def write_charts(results: Results, folder: Path) -> None:
    def medians(prefix: str, suffix: str) -> dict[str, float]:
        return {
            name.removeprefix(prefix).removesuffix(suffix): figure.median
            for name, figure in results.figures.items()
            if name.startswith(prefix) and name.endswith(suffix)
        }

    frames = medians("frames ", ": p99")
    imports = medians("import ", ": time")
    adapter = results.machine["adapter"]
    cores = results.machine["cores"]
    folder.mkdir(parents=True, exist_ok=True)
    if frames:
        chart = bar_chart(f"The p99 of whole frames on {adapter}, in milliseconds", frames)
        (folder / "frame-time.svg").write_text(chart, encoding="utf-8")
    if imports:
        chart = bar_chart(f"Imports on a machine of {cores} cores, in seconds", imports)
        (folder / "import-time.svg").write_text(chart, encoding="utf-8")
