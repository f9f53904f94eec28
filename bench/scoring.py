"""Times `.kiln.score` beside Python eager and ONNX Runtime. CASES, a regex, picks cases by name."""

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy
import torch
from common import duration
from scoring_cases import CASES, Problem
from scoring_peers import Onnx, Sample, compiled, save_for_q, time_eager, time_kiln

ROUNDS = 4
TOLERANCE = 1e-4
KILN, EAGER, ONNX_PYTHON, ONNX_C = "Kiln", "eager", "ONNX Runtime, Python", "ONNX Runtime, C"
NARROW = ["bfloat16", "int8"]

Peers = dict[str, Callable[[Problem], Sample]]


class Result:
    """Every round of one case."""

    def __init__(self, problem: Problem) -> None:
        self.case, self.work = problem.case, problem.work
        self.samples: dict[str, list[Sample]] = defaultdict(list)
        self.flop_rate = self.bandwidth = 0.0

    def seconds(self, peer: str, percentile: int = 50) -> float:
        times = numpy.concatenate([sample.nanoseconds for sample in self.samples[peer]])
        return float(numpy.percentile(times, percentile)) / 1e9

    def times(self, peer: str) -> str:
        return f"{duration(self.seconds(peer))} / {duration(self.seconds(peer, 99))}"

    def error(self, peer: str) -> float:
        outputs = numpy.stack([sample.outputs for sample in self.samples[peer]])
        expected = self.samples[EAGER][0].outputs
        if len(outputs[0]) != len(expected):
            sys.exit(f"{self.case.name}: {peer} gave {len(outputs[0])} of {len(expected)} outputs")
        return float(numpy.max(numpy.abs(outputs - expected)))


def measure(problem: Problem, peers: Peers, runner: str, folder: Path, limits: Path) -> Result:
    result = Result(problem)
    weights = ["float", *NARROW] if problem.case.narrow else ["float"]
    save_for_q(problem, folder)
    # The peers take turns, so that a change in load falls on all of them.
    for _ in range(ROUNDS):
        for kind, sample in time_kiln(runner, folder, problem.case.name, weights).items():
            result.samples[KILN if kind == "float" else kind].append(sample)
        for peer, timer in peers.items():
            result.samples[peer].append(timer(problem))
        rates = subprocess.check_output([limits, str(problem.work.weight_bytes)])
        flop_rate, bandwidth = map(float, rates.split())
        result.flop_rate = max(result.flop_rate, flop_rate)
        result.bandwidth = max(result.bandwidth, bandwidth)
    for peer in (KILN, *peers):
        if not result.error(peer) <= TOLERANCE:  # so that NaN fails
            sys.exit(f"{problem.case.name}: {peer} differs from PyTorch by {result.error(peer):g}")
    return result


def table(caption: str, header: list[str], rows: Iterable[list[str]]) -> None:
    if rows := list(rows):
        print(f"\n{caption}\n\n|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
        for row in rows:
            print("|", " | ".join(row), "|")


def ratio(result: Result, peer: str) -> str:
    gain = result.seconds(peer) / result.seconds(KILN)
    targets = dict(zip((EAGER, ONNX_PYTHON), result.case.targets or (), strict=False))
    if (target := (targets | {ONNX_C: 1}).get(peer)) is None:
        return f"{gain:.2f}x"
    return f"{gain:.2f}x ({target:g}x: {'met' if gain >= target else 'missed'})"


def limit_row(result: Result, flop_rate: float) -> list[str]:
    arithmetic = result.work.flops / flop_rate
    reading = result.work.bytes_read / result.bandwidth
    return [
        result.case.title,
        f"{result.work.flops / 1e3:,.0f} kFLOP: {duration(arithmetic)}",
        f"{result.work.bytes_read / 1e3:,.0f} kB at {result.bandwidth / 1e9:.0f} GB/s: "
        + duration(reading),
        f"{result.seconds(KILN) / max(arithmetic, reading):.2f}x",
    ]


def narrow_row(result: Result, kind: str) -> list[str]:
    return [
        result.case.title,
        f"`{kind}`",
        result.times(kind),
        f"{result.seconds(KILN) / result.seconds(kind):.2f}x",
        f"{result.error(kind):.1e}",
        f"{result.samples[EAGER][0].outputs.std():.1e}",
    ]


def report(results: list[Result], peers: list[str]) -> None:
    everyone = [KILN, *peers]
    clocks = "; ".join(f"{p} {results[0].samples[p][0].clock:.0f} ns" for p in everyone)
    table(
        f"Median / 99th percentile of single calls. Each includes the clock's cost: {clocks}.",
        ["Case", *everyone],
        ([r.case.title, *map(r.times, everyone)] for r in results),
    )
    table(
        "Each peer's median over Kiln's, with the target. Above 1 means that Kiln is faster.",
        ["Case", *peers],
        ([r.case.title, *(ratio(r, peer) for peer in peers)] for r in results),
    )
    flop_rate = max(r.flop_rate for r in results)
    table(
        f"The machine's limit is the longer of the matrix products at {flop_rate / 1e9:.0f} "
        "GFLOP/s, and of reading the weights from the cache that holds them.",
        ["Case", "Arithmetic", "Reading", "Kiln over the limit"],
        (limit_row(r, flop_rate) for r in results),
    )
    table(
        "Narrow weights.",
        ["Case", "Weights", "Kiln", "Gain on `float`", "Greatest error", "Deviation of outputs"],
        (narrow_row(r, kind) for r in results if r.case.narrow for kind in NARROW),
    )


def add_onnx(peers: Peers, problems: list[Problem], build: Path, folder: Path) -> None:
    try:
        onnx = Onnx(build, folder)
    except ImportError as error:
        print(f"SKIPPED: ONNX Runtime ({error}).")
        return
    print(f"ONNX Runtime {onnx.runtime.__version__}.")
    for problem in problems:
        onnx.export(problem)
    peers[ONNX_PYTHON] = onnx.time_from_python
    if onnx.program:
        peers[ONNX_C] = onnx.time_from_c
    else:
        print("SKIPPED: ONNX Runtime's C API, whose headers need micromamba, mamba or conda.")


def main(runner: str) -> None:
    torch.set_num_threads(1)
    pattern = os.environ.get("CASES", "")
    problems = [Problem(case) for case in CASES if re.search(pattern, case.name)]
    if not problems:
        sys.exit(f"no case matches {pattern}: choose from {' '.join(c.name for c in CASES)}")
    build = Path(runner).resolve().parent.parent
    limits = compiled("scoring_limits.cpp", build, "-march=native", "-ffp-contract=fast")
    print(f"One thread, PyTorch {torch.__version__}.", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        peers: Peers = {EAGER: time_eager}
        add_onnx(peers, problems, build, Path(folder))
        results = [measure(problem, peers, runner, Path(folder), limits) for problem in problems]
    report(results, list(peers))
