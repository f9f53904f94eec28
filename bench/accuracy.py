"""`learn` beside LightGBM and CatBoost on real tables, and beside ridge regression on weak signals.

Every learner has its defaults and one thread. CASES, a regex, picks tables by name.
"""

import importlib
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import accuracy_peers as peers
import numpy
from accuracy_tables import HELD_OUT, SIGNALS, TUNING, Frame, RealTable, simulated_ticks
from common import HERE, duration, figures_from
from native_peers import SECONDS, compiled, read_sample
from results import is_chosen, table

# Rows to train on, and the signal's deviation over the noise's.
TICK_CASES = [(100_000, 0.05), (40_000, 0.1)]
TICK_SEEDS = [1, 2]


@dataclass
class Comparison:
    name: str
    rows: int
    errors: dict[str, float]
    seconds: dict[str, float]
    row_seconds: dict[str, float]

    def ratio(self, who: str) -> float:
        return self.errors[who] / self.errors["CatBoost"]


def learn(runner: str, train: Frame, test: Frame, stem: Path) -> peers.Outcome:
    for part, frame in (("train", train), ("test", test)):
        frame.to_csv(f"{stem}.{part}.csv", index=False)
    letters = "".join({"O": "S", "i": "J", "f": "F"}[dtype.kind] for dtype in train.dtypes)
    seconds = figures_from(runner, "accuracy.q", str(stem), letters)["seconds"]
    predictions = numpy.fromfile(f"{stem}.predictions")
    return peers.Outcome(
        predictions.reshape(len(test), -1) if peers.has_classes(train) else predictions, seconds
    )


def error_of(outcome: peers.Outcome, train: Frame, test: Frame) -> float:
    """The root of the mean squared error or, for classes, the log loss."""
    metrics = importlib.import_module("sklearn.metrics")
    truth = test.iloc[:, -1]
    if not peers.has_classes(train):
        return float(metrics.root_mean_squared_error(truth, outcome.predictions))
    return float(
        metrics.log_loss(truth, outcome.predictions, labels=sorted(set(train.iloc[:, -1])))
    )


def row_seconds(stem: Path) -> float:
    sample = read_sample(stem)
    return (float(numpy.median(sample.nanoseconds)) - sample.clock) / 1e9


def compare(runner: str, real: RealTable, lightgbm_program: Path, stem: Path) -> Comparison:
    train, test = real.split()
    outcomes = {"CatBoost": peers.catboost(train, test), "Kiln": learn(runner, train, test, stem)}
    scoring = {"Kiln": row_seconds(stem)}
    outcomes["LightGBM"] = peers.lightgbm(train, test, stem)
    subprocess.check_call([lightgbm_program, stem, str(SECONDS)])
    scoring["LightGBM"] = row_seconds(stem)
    errors = {who: error_of(outcome, train, test) for who, outcome in outcomes.items()}
    seconds = {who: outcome.seconds for who, outcome in outcomes.items()}
    return Comparison(real.name, len(train) + len(test), errors, seconds, scoring)


def report(caption: str, comparisons: list[Comparison]) -> None:
    if not comparisons:
        return
    header = ["Table", "Rows", "CatBoost's error", "Kiln's over it", "LightGBM's over it"]
    header += ["Training, Kiln", "CatBoost", "LightGBM", "A row, Kiln", "LightGBM"]
    rows = [
        [each.name, f"{each.rows:,}", f"{each.errors['CatBoost']:.4g}"]
        + [f"{each.ratio(who):.3f}" for who in ("Kiln", "LightGBM")]
        + [f"{each.seconds[who]:.1f} s" for who in ("Kiln", "CatBoost", "LightGBM")]
        + [duration(each.row_seconds[who]) for who in ("Kiln", "LightGBM")]
        for each in comparisons
    ]
    table(caption, header, rows)
    ratios = [each.ratio("Kiln") for each in comparisons]
    kiln, catboost = (
        sum(each.seconds[who] for each in comparisons) for who in ("Kiln", "CatBoost")
    )
    print(f"\nKiln's error over CatBoost's: median {statistics.median(ratios):.3f}, ", end="")
    print(f"worst {max(ratios):.3f}, in {kiln / catboost:.2f} times its total time.", flush=True)


def tick_cells(runner: str, signal: str, rows: int, strength: float, stem: Path) -> list[str]:
    spearman = importlib.import_module("scipy.stats").spearmanr
    figures = []
    for seed in TICK_SEEDS:
        train, test = simulated_ticks(signal, seed, rows, strength)
        outcomes = (
            learn(runner, train, test, stem),
            peers.ridge(train, test),
            peers.lightgbm(train, test),
        )
        figures.append([spearman(each.predictions, test["ret"])[0] for each in outcomes])
    lowest = min(kiln / max(others) for kiln, *others in figures)
    means = (f"{mean:.4f}" for mean in numpy.mean(figures, 0))
    return [signal, f"{rows:,}", f"{strength:g}", *means, f"{lowest:.2f}"]


def main(runner: str) -> None:
    build = Path(runner).resolve().parent.parent
    fetch = [str(HERE.parent / "scripts/fetch-peers.sh"), str(build), "accuracy"]
    subprocess.check_call(fetch, env=os.environ | {"KILN_PYTHON": sys.executable})
    library = build / "accuracy/lightgbm/lib/lib_lightgbm.so"
    if not library.exists():
        print("SKIPPED: the tables and the peers could not be installed.")
        return
    sys.path.append(str(build / "accuracy"))
    program = compiled("lightgbm_peer.cpp", build, str(library), f"-Wl,-rpath,{library.parent}")
    with tempfile.TemporaryDirectory() as folder:
        stem = Path(folder, "table")
        for caption, tables in (("The tuning tables", TUNING), ("The held-out tables", HELD_OUT)):
            chosen = [real for real in tables if is_chosen(real.name)]
            report(caption, [compare(runner, real, program, stem) for real in chosen])
        table(
            "Rank IC out of sample on simulated ticks, as the mean of two seeds",
            [
                "Signal",
                "Rows",
                "Strength",
                "Kiln",
                "Ridge",
                "LightGBM",
                "Lowest over the better peer",
            ],
            (
                tick_cells(runner, signal, rows, strength, stem)
                for signal in SIGNALS
                for rows, strength in TICK_CASES
                if is_chosen(signal)
            ),
        )
