"""Times examples/subscriber.q behind the test tickerplant, and kilnscore.so beside kiln.so."""

import importlib
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy
from common import HERE, duration, figures_from, run_script
from results import table

sys.path.append(str(HERE.parent / "tests/helpers/tickerplant"))
tickerplant = importlib.import_module("tickerplant")

SYMBOLS = 5_000
ROUNDS = 5
# For each size of batch, the messages of one round.
MESSAGES = {1: 20_000, 100: 2_000}
SWAPS = 1_000
TICKS_PER_SWAP = 10_000
SUBSCRIBERS = {
    "subscriber.q": HERE.parent / "examples/subscriber.q",
    "constant": HERE / "serving_constant.q",
}
PLANS = {"stateless": "MLP 4-32-1", "lstm": "LSTM 32, window 16"}


@contextmanager
def started(*command: str | int | Path) -> Iterator[subprocess.Popen[str]]:
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        try:
            yield child
        finally:
            child.kill()


def expect_line(process: subprocess.Popen[str], part: str = "") -> str:
    line = process.stdout.readline() if process.stdout else ""
    if not line or part not in line:
        sys.exit(f"{process.args!r} printed {line!r}")
    return line


@dataclass
class Deployment:
    subscriber: subprocess.Popen[str]
    feed: subprocess.Popen[str]
    plan: Path

    def ask(self, call: str) -> str:
        # An error on standard input would not end the feed, and this would then wait for ever.
        print(f'@[value;"{call}";{{-2 x;exit 1}}];', file=self.feed.stdin, flush=True)
        return expect_line(self.feed)

    def swap(self, new: Path) -> None:
        Path(shutil.copy(new, self.plan.with_suffix(".part"))).replace(self.plan)
        expect_line(self.subscriber, "swapped")

    def resident_bytes(self) -> int:
        status = Path(f"/proc/{self.subscriber.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmRSS:\s*(\d+)", status)[0])


@contextmanager
def deployed(runner: str, plans: Path, script: Path, *options: str) -> Iterator[Deployment]:
    """A tickerplant, a subscriber whose windows have filled, and a feed."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        plan = Path(shutil.copy(plans / "first.plan", folder / "quote.plan"))
        flags = ("--schema", plans / "schema", "--log", folder / "logs")
        program = tickerplant.program_beside(runner)
        port = stack.enter_context(tickerplant.running(program, *flags)).port
        settings = ("-tickerplant", f"127.0.0.1:{port}", "-plan", plan, "-ticks", "quote")
        subscriber = stack.enter_context(started(runner, script, *settings, *options))
        expect_line(subscriber, "subscribed")
        feed = stack.enter_context(started(runner, HERE / "serving_feed.q", port, SYMBOLS))
        deployment = Deployment(subscriber, feed, plan)
        deployment.ask("fill[]")
        yield deployment


def speed_rows(runner: str, plans: Path) -> Iterator[list[str]]:
    with ExitStack() as stack:
        peers = {
            name: stack.enter_context(deployed(runner, plans, script))
            for name, script in SUBSCRIBERS.items()
        }
        for batch, messages in MESSAGES.items():
            rates: dict[str, list[float]] = {name: [] for name in peers}
            times: dict[str, list[float]] = {name: [] for name in peers}
            # The peers take turns, so that a change in load falls on both.
            for _ in range(ROUNDS):
                for name, peer in peers.items():
                    rates[name].append(float(peer.ask(f"rate[{batch};{messages}]")))
                    times[name] += map(float, peer.ask(f"latencies[{batch};{messages}]").split())
            figures = []
            for name in peers:
                rate = statistics.median(rates[name])
                latencies = numpy.percentile(times[name], [50, 99, 99.9]) / 1e9
                figures.append(numpy.array([rate, *latencies]))
                yield [str(batch), name, f"{rate:,.0f}", *map(duration, latencies)]
            yield [str(batch), "ratio", *(f"{ratio:.2f}x" for ratio in figures[0] / figures[1])]


def memory_rows(runner: str, plans: Path) -> Iterator[list[str]]:
    with deployed(runner, plans, SUBSCRIBERS["subscriber.q"], "-poll", "0D00:00:00.005") as run:
        for swaps in range(1, SWAPS + 1):
            run.swap(plans / ("second.plan" if swaps % 2 else "first.plan"))
            run.ask(f"rate[100;{TICKS_PER_SWAP // 100}]")
            if swaps in (1, SWAPS // 100, SWAPS // 10, SWAPS // 2, SWAPS):
                resident = f"{run.resident_bytes() / 1e6:.2f} MB"
                yield [f"{swaps * TICKS_PER_SWAP:,}", f"{swaps:,}", resident]


def compare_libraries(runner: str, plans: Path) -> None:
    names = [name + suffix for name in PLANS for suffix in ("", "-drift")]
    libraries = ("kilnscore", "kiln")
    rounds = [
        {
            library: figures_from(runner, "serving_library.q", library, str(plans), *names)
            for library in libraries
        }
        for _ in range(ROUNDS)
    ]
    small, whole = (
        {name: min(each[library][name] for each in rounds) for name in ("load", *names)}
        for library in libraries
    )
    folder = Path(runner).resolve().parents[1] / "lib"
    sizes = [(folder / f"{library}.so").stat().st_size for library in libraries]
    titles = {"load": "Loading"} | {name: f"A tick of {title}" for name, title in PLANS.items()}
    table(
        "The two libraries. The size of kiln.so leaves out libtorch.",
        ["", "kilnscore.so", "kiln.so", "Ratio"],
        [
            ["Size", *(f"{size / 1e6:.1f} MB" for size in sizes), f"{sizes[0] / sizes[1]:.2f}x"],
            *(
                [title, duration(small[n]), duration(whole[n]), f"{small[n] / whole[n]:.3f}x"]
                for n, title in titles.items()
            ),
        ],
    )
    drifts = [(title, small[name], small[f"{name}-drift"]) for name, title in PLANS.items()]
    table(
        "A tick in kilnscore.so, with and without the option drift.",
        ["Plan", "Without", "With", "Cost"],
        (
            [title, duration(plain), duration(drift), f"{drift / plain - 1:.1%}"]
            for title, plain, drift in drifts
        ),
    )


def main(runner: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        plans = Path(folder)
        run_script(runner, "serving_plans.q", folder)
        if tickerplant.program_beside(runner).exists():
            table(
                f"{SYMBOLS:,} symbols. Latency is from the feed's message to its scores' return.",
                ["Batch", "Subscriber", "Ticks a second", "50th", "99th", "99.9th"],
                speed_rows(runner, plans),
            )
            header = ["Ticks", "Swaps", "Resident memory"]
            table("The subscriber's memory.", header, memory_rows(runner, plans))
        else:
            print("The subscriber is skipped: the test tickerplant was not built.")
        compare_libraries(runner, plans)
