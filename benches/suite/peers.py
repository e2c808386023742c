"""wavelens beside the tools that it replaces, where those are installed."""

from __future__ import annotations

import mmap
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from .runner import Failed, Runner, Words

SCREEN = "1920x1080x24"
SAMPLE_SECONDS = 0.02
# A prime, so that the sampled bytes lie in every column and colour.
SAMPLE_STRIDE = 251
QUIET_SECONDS = 4.0


def copy_of(runner: Runner, trace: Path) -> Path:
    """The peers write into their input or beside it."""
    folder = runner.scratch / "copy"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    copy = folder / trace.name
    if trace.is_dir():
        shutil.copytree(trace, copy)
    else:
        shutil.copy2(trace, copy)
    return copy


def side_by_side(runner: Runner, job: str, trace: Path, command_for: Callable[[Path], Words]) -> None:
    if shutil.which(command_for(trace)[0]) is None:
        runner.skip(job, "it is not installed")
        return
    for _ in range(runner.runs):
        runner.empty_cache()
        try:
            run = runner.run(command_for(copy_of(runner, trace)))
        except Failed as failure:
            runner.skip(job, f"it failed: {failure}")
            return
        runner.results.add(job, "time", "s", run.seconds)
        runner.results.add(job, "resident", "MiB", run.resident_mib)


def operators(runner: Runner, trace: Path) -> None:
    tool = "TraceLens_generate_perf_report_pytorch"
    tables = runner.scratch / "tables"
    side_by_side(runner, f"operators {trace.name}", trace, lambda copy: [runner.wavelens, "operators", copy, "--by", "shape"])
    side_by_side(runner, f"TraceLens {trace.name}", trace, lambda copy: [tool, "--profile_json_path", copy, "--output_csvs_dir", tables])


def metrics(runner: Runner, workload: Path) -> None:
    name = f"{workload.parent.name}/{workload.name}"
    side_by_side(runner, f"metrics {name}", workload, lambda copy: [runner.wavelens, "metrics", copy])
    side_by_side(runner, f"rocprof-compute {name}", workload, lambda copy: ["rocprof-compute", "analyze", "--path", copy])


def seconds_until_settled(runner: Runner, command: Words) -> float:
    """From a viewer's start until 99% of the screen is as it stays."""
    server_command: Words = ["Xvfb", "-displayfd", "1", "-screen", "0", SCREEN, "-fbdir", runner.scratch]
    with subprocess.Popen(server_command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout is not None
            environment = {**runner.environment(), "DISPLAY": f":{server.stdout.readline().strip()}", "WAYLAND_DISPLAY": ""}
            start = time.perf_counter()
            with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as viewer:
                try:
                    pictures = watch(runner.scratch / "Xvfb_screen0", start)
                finally:
                    viewer.kill()
        finally:
            server.terminate()
    last = pictures[-1][1]
    settled = pictures[-1][0]
    for seconds, picture in reversed(pictures):
        if sum(own != other for own, other in zip(picture, last)) > len(last) / 100:
            break
        settled = seconds
    return settled


def watch(screen: Path, start: float) -> list[tuple[float, bytes]]:
    """Each new picture with its time, until the screen has been quiet for a while."""
    with screen.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as pixels:
        pictures = [(0.0, pixels[::SAMPLE_STRIDE])]
        while time.perf_counter() - start < pictures[-1][0] + QUIET_SECONDS:
            time.sleep(SAMPLE_SECONDS)
            picture = pixels[::SAMPLE_STRIDE]
            if picture != pictures[-1][1]:
                pictures.append((time.perf_counter() - start, picture))
    if len(pictures) == 1:
        raise Failed("no window appeared")
    return pictures


def first_open(runner: Runner, trace: Path) -> None:
    """In the window, from an empty cache."""
    viewers: dict[str, Words] = {"wavelens": [runner.wavelens]}
    if trace.suffix in (".db", ".rpd"):
        viewers["Optiq"] = ["roc-optiq", "--file"]
    for name, command in viewers.items():
        job = f"first open {trace.name}, {name}"
        if shutil.which("Xvfb") is None or shutil.which(command[0]) is None:
            runner.skip(job, "it or Xvfb is not installed")
            continue
        for _ in range(runner.runs):
            runner.empty_cache()
            opened = trace if name == "wavelens" else copy_of(runner, trace)
            runner.results.add(job, "time", "s", seconds_until_settled(runner, [*command, opened]))
