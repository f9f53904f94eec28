"""Times the ticks of windowed networks, to the answer and in whole, beside peers in C and C++."""

import tempfile
import warnings
from pathlib import Path

import torch
from common import duration, run_script
from native_peers import SECONDS, NativePeers, read_sample
from results import ROUNDS, Rounds, is_chosen, machine_rates, table
from scoring_cases import INPUTS
from stream_cases import STREAMS, Stream, network_of

GROUPS = (1, 1000)
# As streams.q names its samples.
PARTS = {"answer": "Answer", "whole": "Whole tick", "unprepared": "Never prepared"}


def measure(stream: Stream, native: NativePeers, runner: str, folder: Path) -> Rounds:
    stem, network = folder / stream.name, network_of(stream)
    rows = torch.randn(INPUTS + stream.window - 1, stream.features)
    windows = rows.unfold(0, stream.window, 1).mT.contiguous()
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        rounds = Rounds(stream.title, network(windows))
        torch.export.save(torch.export.export(network, (windows[:1].clone(),)), f"{stem}.pt2")
    torch.save({"rows": rows}, f"{stem}.data")
    native.export(stem, network, windows.unsqueeze(1))
    # The peers take turns, so that a change in load falls on all of them.
    for _ in range(ROUNDS):
        for groups in GROUPS:
            run_script(runner, "streams.q", str(stem), *map(str, (SECONDS, stream.window, groups)))
            for part in PARTS:
                rounds.samples[f"{part} {groups}"].append(read_sample(Path(f"{stem}.{part}")))
        for peer in native.programs:
            rounds.samples[peer].append(native.time(peer, stem))
    rounds.check(rounds.samples)
    return rounds


def ratio_row(rounds: Rounds, peers: list[str]) -> list[str]:
    best = min(peers, key=rounds.seconds)
    ratios = (rounds.ratio(best, f"{part} {n}") for n in GROUPS for part in ("answer", "whole"))
    return [rounds.title, best, *ratios]


def limit_row(stream: Stream, rounds: Rounds, build: Path) -> list[str]:
    flop_rate, bandwidth = machine_rates(build, 4 * stream.weights)
    reading = 4 * stream.weights / bandwidth
    cells = [stream.title]
    for part, products in (("answer", stream.answer), ("whole", stream.whole)):
        limit = max(2 * products / flop_rate, reading)
        cells += [duration(limit), f"{rounds.seconds(f'{part} 1') / limit:.1f}x"]
    return cells


def main(runner: str) -> None:
    torch.set_num_threads(1)
    streams = [stream for stream in STREAMS if is_chosen(stream.name)]
    native = NativePeers(runner)
    with tempfile.TemporaryDirectory() as folder:
        results = [measure(stream, native, runner, Path(folder)) for stream in streams]
    for groups in GROUPS:
        table(
            f"Kiln's median / 99th percentile, with this many groups: {groups:,}.",
            ["Stream", *PARTS.values()],
            ([r.title, *(r.times(f"{part} {groups}") for part in PARTS)] for r in results),
        )
    if peers := list(native.programs):
        table(
            "The peers, each of which is given a whole window and computes all of it.",
            ["Stream", *peers],
            ([r.title, *map(r.times, peers)] for r in results),
        )
        table(
            "The best peer's median on a whole window, over Kiln's.",
            ["Stream", "Best peer", "Answer", "Whole tick", "Answer, 1,000 groups", "Whole tick"],
            (ratio_row(r, peers) for r in results),
        )
    table(
        "The machine's limit, and Kiln's median with one group over it.",
        ["Stream", "Answer's limit", "Kiln", "Whole tick's limit", "Kiln"],
        (limit_row(s, r, native.build) for s, r in zip(streams, results, strict=True)),
    )
