"""Gathers the samples of a case's rounds, checks their outputs, and prints tables."""

import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy
from common import duration
from native_peers import Sample, compiled
from torch import Tensor

ROUNDS = 4
TOLERANCE = 1e-4


def is_chosen(name: str) -> bool:
    """CASES, a regex, picks cases by name."""
    return bool(re.search(os.environ.get("CASES", ""), name))


class Rounds:
    """The samples of one case, by who was timed."""

    def __init__(self, title: str, expected: Tensor) -> None:
        self.title, self.expected = title, expected.flatten().numpy()
        self.samples: dict[str, list[Sample]] = defaultdict(list)

    def seconds(self, who: str, percentile: int = 50) -> float:
        times = numpy.concatenate([sample.nanoseconds for sample in self.samples[who]])
        return float(numpy.percentile(times, percentile)) / 1e9

    def times(self, who: str) -> str:
        return f"{duration(self.seconds(who))} / {duration(self.seconds(who, 99))}"

    def ratio(self, slower: str, faster: str) -> str:
        return f"{self.seconds(slower) / self.seconds(faster):.2f}x"

    def error(self, who: str) -> float:
        outputs = numpy.stack([sample.outputs for sample in self.samples[who]])
        if len(outputs[0]) != len(self.expected):
            sys.exit(f"{self.title}: {who} gave {len(outputs[0])} of {len(self.expected)} outputs")
        return float(numpy.max(numpy.abs(outputs - self.expected)))

    def check(self, everyone: Iterable[str]) -> None:
        for who in everyone:
            if not self.error(who) <= TOLERANCE:  # so that NaN fails
                sys.exit(f"{self.title}: {who} differs from PyTorch by {self.error(who):g}")


def machine_rates(build: Path, weight_bytes: int) -> tuple[float, float]:
    """FLOP a second at best, and bytes a second from the cache that holds so many."""
    program = compiled("scoring_limits.cpp", build, "-march=native", "-ffp-contract=fast")
    runs = [subprocess.check_output([program, str(weight_bytes)]).split() for _ in range(ROUNDS)]
    return max(float(run[0]) for run in runs), max(float(run[1]) for run in runs)


def table(caption: str, header: list[str], rows: Iterable[list[str]]) -> None:
    if rows := list(rows):
        print(f"\n{caption}\n\n|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
        for row in rows:
            print("|", " | ".join(row), "|")
