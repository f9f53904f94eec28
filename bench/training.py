"""Times a training step beside Python eager, and beside ktorch if KTORCH_SO names a build.

CASES=mlp runs the cases whose names match.
"""

import os
import re
import subprocess
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from common import duration, figures_from
from torch import Tensor, nn

ROUNDS = 3
BATCH = 64


class LastStep(nn.Module):
    def forward(self, results: tuple[Tensor, object]) -> Tensor:
        return results[0][:, -1]


def mlp() -> nn.Module:
    return nn.Sequential(
        nn.Linear(64, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 1)
    )


def lstm() -> nn.Module:
    return nn.Sequential(nn.LSTM(32, 64, 2, batch_first=True), LastStep(), nn.Linear(64, 1))


def convnet() -> nn.Module:
    def block(inputs: int, outputs: int) -> list[nn.Module]:
        return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)]

    return nn.Sequential(*block(1, 16), *block(16, 32), nn.Flatten(), nn.Linear(1568, 10))


@dataclass(frozen=True)
class Case:
    """training.q has the same networks, by name."""

    name: str
    title: str
    network: Callable[[], nn.Module]
    row: tuple[int, ...]
    steps: int
    classes: int = 0
    in_ktorch: bool = True


CASES = [
    Case("mlp", "MLP 64-256-256-1", mlp, (64,), 200),
    Case("fit", "The same, by `fit` on a table", mlp, (64,), 200, in_ktorch=False),
    Case("lstm", "LSTM (32 in, 2 x 64), 50 steps", lstm, (50, 32), 10),
    Case("convnet", "Convnet 1-16-32 on 28 x 28", convnet, (1, 28, 28), 10, classes=10),
]


def time_eager(case: Case, fused: bool | None) -> float:
    torch.manual_seed(0)
    rows = case.steps * BATCH
    network = case.network()
    optimizer = torch.optim.AdamW(network.parameters(), fused=fused)
    criterion = nn.CrossEntropyLoss() if case.classes else nn.MSELoss()
    x = torch.randn(rows, *case.row)
    y = torch.randint(case.classes, (rows,)) if case.classes else torch.randn(rows, 1)

    def epoch() -> float:
        total = 0.0
        for picks in torch.randperm(rows).split(BATCH):  # type: ignore[no-untyped-call]
            optimizer.zero_grad()
            loss = criterion(network(x.index_select(0, picks)), y.index_select(0, picks))
            loss.backward()
            optimizer.step()
            total += loss.item()
        return total / case.steps

    epoch()
    return min(timeit.repeat(epoch, number=1, repeat=3)) / case.steps


def time_q(runner: str, library: str, case: Case) -> float:
    return figures_from(runner, "training.q", library, case.name, str(case.steps))[case.name]


def time_ktorch(runner: str, library: str, case: Case) -> float | None:
    try:
        return time_q(runner, library, case) if case.in_ktorch else None
    except subprocess.CalledProcessError:
        return None


def main(runner: str) -> None:
    torch.set_num_threads(1)
    peers: dict[str, Callable[[Case], float | None]] = {
        "Python eager": partial(time_eager, fused=None),
        "with `fused=True`": partial(time_eager, fused=True),
    }
    if ktorch := os.environ.get("KTORCH_SO"):
        peers["ktorch"] = partial(time_ktorch, runner, ktorch.removesuffix(".so"))

    print(f"One thread, PyTorch {torch.__version__}. A ratio above 1 means that Kiln is faster.\n")
    print(f"| A step of AdamW, batch {BATCH} | Kiln |", " | ".join(peers), "|")
    print("|---" * (len(peers) + 2) + "|")
    for case in CASES:
        if not re.search(os.environ.get("CASES", ""), case.name):
            continue
        own = float("inf")
        times: dict[str, list[float]] = {peer: [] for peer in peers}
        # The peers take turns, so that a change in load falls on all of them.
        for _ in range(ROUNDS):
            own = min(own, time_q(runner, "kiln", case))
            for peer, timer in peers.items():
                if time := timer(case):
                    times[peer].append(time)
        cells = [f"{duration(min(t))} ({min(t) / own:.2f}x)" if t else "" for t in times.values()]
        print(f"| {case.title} | {duration(own)} |", " | ".join(cells), "|", flush=True)
