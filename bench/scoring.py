"""Times `.kiln.score` beside Python eager, ONNX Runtime, OpenVINO and AOTInductor."""

import sys
import tempfile
from pathlib import Path

import torch
from common import duration, run_script
from native_peers import ONNX, SECONDS, NativePeers, read_sample
from results import ROUNDS, Rounds, is_chosen, machine_rates, table
from scoring_cases import CASES, Problem, Work
from scoring_peers import time_eager, time_onnx

KILN, EAGER, ONNX_PYTHON = "Kiln", "eager", "ONNX Runtime, Python"
# An option of `compile`, and its value.
NARROW = [
    f"{option}-{kind}" for option in ("weights", "arithmetic") for kind in ("bfloat16", "int8")
]


def measure(problem: Problem, native: NativePeers, runner: str, folder: Path) -> Rounds:
    case, stem = problem.case, folder / problem.case.name
    torch.save(problem.weights, f"{stem}.weights")
    torch.save(problem.for_q, f"{stem}.data")
    native.export(stem, problem.model, problem.inputs, problem.state)
    rounds = Rounds(case.title, torch.tensor(time_eager(problem).outputs))
    forms = {KILN: "weights-float"} | {form: form for form in NARROW if case.narrow}
    # The peers take turns, so that a change in load falls on all of them.
    for _ in range(ROUNDS):
        run_script(runner, "scoring.q", str(folder), str(SECONDS), case.name, *forms.values())
        for who, form in forms.items():
            rounds.samples[who].append(read_sample(Path(f"{stem}.{form}")))
        rounds.samples[EAGER].append(time_eager(problem))
        if ONNX in native.programs:
            rounds.samples[ONNX_PYTHON].append(time_onnx(problem, stem))
        for peer in native.programs:
            rounds.samples[peer].append(native.time(peer, stem))
    rounds.check(who for who in rounds.samples if who not in NARROW)
    return rounds


def limit_row(rounds: Rounds, work: Work, flop_rate: float, bandwidth: float) -> list[str]:
    arithmetic, reading = work.flops / flop_rate, work.bytes_read / bandwidth
    return [
        rounds.title,
        f"{work.flops / 1e3:,.0f} kFLOP: {duration(arithmetic)}",
        f"{work.bytes_read / 1e3:,.0f} kB at {bandwidth / 1e9:.0f} GB/s: {duration(reading)}",
        f"{rounds.seconds(KILN) / max(arithmetic, reading):.2f}x",
    ]


def narrow_row(rounds: Rounds) -> list[str]:
    gains = (f"{rounds.ratio(KILN, form)}, {rounds.error(form):.0e}" for form in NARROW)
    return [rounds.title, *gains, f"{rounds.expected.std():.0e}"]


def report(results: list[Rounds], works: list[Work], build: Path) -> None:
    everyone = [who for who in results[0].samples if who not in NARROW]
    clocks = "; ".join(f"{p} {results[0].samples[p][0].clock:.0f} ns" for p in everyone)
    table(
        f"Median / 99th percentile of single calls. Each includes the clock's cost: {clocks}.",
        ["Case", *everyone],
        ([r.title, *map(r.times, everyone)] for r in results),
    )
    table(
        "Each peer's median over Kiln's. Above 1 means that Kiln is faster.",
        ["Case", *everyone[1:]],
        ([r.title, *(r.ratio(peer, KILN) for peer in everyone[1:])] for r in results),
    )
    flop_rates, bandwidths = zip(
        *(machine_rates(build, w.weight_bytes) for w in works), strict=True
    )
    table(
        f"The machine's limit is the longer of the matrix products at {max(flop_rates) / 1e9:.0f} "
        "GFLOP/s, and of reading the weights from the cache that holds them.",
        ["Case", "Arithmetic", "Reading", "Kiln over the limit"],
        (
            limit_row(rounds, work, max(flop_rates), bandwidth)
            for rounds, work, bandwidth in zip(results, works, bandwidths, strict=True)
        ),
    )
    table(
        "Narrow types: the gain on `float`, and the greatest error.",
        ["Case", *(f"`{form.replace('-', '`, ')}" for form in NARROW), "Deviation of outputs"],
        (narrow_row(r) for r in results if NARROW[0] in r.samples),
    )


def main(runner: str) -> None:
    torch.set_num_threads(1)
    problems = [Problem(case) for case in CASES if is_chosen(case.name)]
    if not problems:
        sys.exit(f"no case matches: choose from {' '.join(case.name for case in CASES)}")
    print(f"One thread, PyTorch {torch.__version__}.", flush=True)
    native = NativePeers(runner)
    with tempfile.TemporaryDirectory() as folder:
        results = [measure(problem, native, runner, Path(folder)) for problem in problems]
    report(results, [problem.work for problem in problems], native.build)
