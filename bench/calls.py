"""Times calls and conversions beside Python eager, and beside ktorch if KTORCH_SO names a build."""

import os
import timeit
from collections.abc import Callable

import numpy
import torch
from common import Timings, duration, figures_from, run_script

ROUNDS = 5
CASES = {
    "add": "add two 4-element tensors, and free",
    "vector": "10M reals to a tensor",
    "columns": "16 columns x 1M to a 1M x 16 tensor",
}


def time_eager() -> Timings:
    def seconds(repeats: int, work: Callable[[], object]) -> float:
        work()
        return min(timeit.repeat(work, number=repeats, repeat=9)) / repeats

    a, b = torch.rand(4), torch.rand(4)
    generator = numpy.random.default_rng(0)
    reals = generator.random(10_000_000, numpy.float32)
    columns = [torch.rand(1_000_000) for _ in range(16)]
    return {
        "add": seconds(100_000, lambda: torch.add(a, b)),
        "vector": seconds(3, lambda: torch.tensor(reals)),
        "columns": seconds(3, lambda: torch.stack(columns, 1)),
    }


def main(runner: str) -> None:
    torch.set_num_threads(1)
    timers: dict[str, Callable[[], Timings]] = {
        "Kiln": lambda: figures_from(runner, "calls.q", "kiln"),
        "eager": time_eager,
    }
    if ktorch := os.environ.get("KTORCH_SO"):
        timers["ktorch"] = lambda: figures_from(runner, "calls.q", ktorch.removesuffix(".so"))

    # The peers take turns, so that a change in load falls on all of them.
    rounds = [{peer: timer() for peer, timer in timers.items()} for _ in range(ROUNDS)]
    print(f"One thread, PyTorch {torch.__version__}. A ratio above 1 means that Kiln is faster.\n")
    print("| Case |", " | ".join(timers), "|")
    print("|---" * (len(timers) + 1) + "|")
    for case, title in CASES.items():
        times = {peer: min(r[peer][case] for r in rounds) for peer in timers}
        own = times.pop("Kiln")
        peers = [f"{duration(time)} ({time / own:.2f}x)" for time in times.values()]
        print(f"| {title} | {duration(own)} |", " | ".join(peers), "|")

    print("\n| 1 GB of longs to | Peak memory beyond the source |\n|---|---|")
    for dtype in ("long", "double"):
        print(f"| `{dtype}` | {int(run_script(runner, 'memory.q', dtype)) / 1e9:.3f} GB |")
