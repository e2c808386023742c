"""Writes a made-up training run in PyTorch's format, a file for each rank. One rank is slow.

Usage: python3 examples/synthetic_ranks.py FOLDER RANKS
"""

import gzip
import json
import random
import sys
from pathlib import Path

STEPS = 5
LAYERS = 64
SLOW_RANK = 5
STEP_US = 40_000
# From the start of a step until its all-reduce ends, on every rank.
REDUCED_US = 38_000
OPERATORS = {"aten::mm": ("Cijk_gemm", 400), "aten::gelu": ("gelu_kernel", 60)}


class Rank:
    def __init__(self, number: int) -> None:
        self.number = number
        self.random = random.Random(number)
        # No two hosts have the same clock.
        self.origin_us = 1_000_000 + self.random.randrange(5000)
        self.events: list[dict[str, object]] = []

    def add(self, category: str, name: str, start_us: int, duration_us: int, arguments: dict[str, object]) -> None:
        place = {"pid": 0, "tid": 7} if category == "kernel" else {"pid": 4242, "tid": 4242}
        times = {"ts": self.origin_us + start_us, "dur": duration_us}
        self.events.append({"ph": "X", "cat": category, "name": name, **place, **times, "args": arguments})

    def launch(self, operator: str, kernel: str, host_us: int, gpu_us: int, duration_us: int) -> None:
        correlation = len(self.events)
        self.add("cpu_op", operator, host_us, 20, {})
        self.add("cuda_runtime", "hipLaunchKernel", host_us + 5, 10, {"correlation": correlation})
        self.add("kernel", kernel, gpu_us, duration_us, {"correlation": correlation, "device": 0, "stream": 7})

    def run_step(self, step: int) -> None:
        start_us = step * STEP_US
        self.add("user_annotation", f"ProfilerStep#{step}", start_us, STEP_US - 1, {})
        slowness = 1.15 if self.number == SLOW_RANK else 1
        host_us = start_us + 10
        gpu_us = start_us + 50
        for _ in range(LAYERS):
            for operator, (kernel, usual_us) in OPERATORS.items():
                duration_us = round(usual_us * slowness * self.random.uniform(0.95, 1.05))
                self.launch(operator, kernel, host_us, gpu_us, duration_us)
                host_us += 25
                gpu_us += duration_us + 2
        self.launch("record_param_comms", "ncclDevKernel_AllReduce", host_us, gpu_us, start_us + REDUCED_US - gpu_us)


def main(folder: Path, ranks: int) -> None:
    folder.mkdir(parents=True)
    for number in range(ranks):
        rank = Rank(number)
        for step in range(STEPS):
            rank.run_step(step)
        job = {"rank": number, "world_size": ranks}
        trace = {"schemaVersion": 1, "distributedInfo": job, "traceEvents": rank.events}
        (folder / f"rank{number}.json.gz").write_bytes(gzip.compress(json.dumps(trace).encode(), compresslevel=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
