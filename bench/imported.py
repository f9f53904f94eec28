"""Times plans of imported and traced networks, beside ONNX Runtime's C API on the same file."""

import tempfile
import warnings
from pathlib import Path

import torch
from common import duration, run_script
from native_peers import ONNX, SECONDS, NativePeers, read_sample
from results import ROUNDS, Rounds, is_chosen, table
from scoring_cases import INPUTS, mlp
from stream_cases import published
from torch import Tensor, nn


def write_files(
    native: NativePeers, stem: Path, network: nn.Module, example: tuple[Tensor, ...]
) -> Tensor:
    """Exports the network with a batch of one, and gives its first output for each input."""
    first = torch.randn(INPUTS, *example[0].shape[1:])
    # The peer's further inputs are zeros.
    inputs = (first, *(other.new_zeros(INPUTS, *other.shape[1:]) for other in example[1:]))
    one = tuple(each[:1].clone() for each in inputs)
    native.export(stem, network, first.unsqueeze(1), one[1:])
    with warnings.catch_warnings(action="ignore"):
        torch.export.save(torch.export.export(network, one), f"{stem}.pt2")
    torch.save(network.state_dict(), f"{stem}.weights")
    torch.save(list(inputs), f"{stem}.data")
    with torch.no_grad():
        outputs: Tensor | tuple[Tensor, ...] = network(*inputs)
    return outputs if isinstance(outputs, Tensor) else outputs[0]


def measure(
    runner: str, native: NativePeers, stem: Path, forms: list[str], expected: Tensor
) -> Rounds:
    """The forms and the peer take turns."""
    rounds = Rounds(stem.name, expected)
    for _ in range(ROUNDS):
        run_script(runner, "imported.q", str(stem.parent), str(SECONDS), stem.name, *forms)
        for form in forms:
            rounds.samples[form].append(read_sample(Path(f"{stem}.{form}")))
        rounds.samples[ONNX].append(native.time(ONNX, stem))
    rounds.check(rounds.samples)
    return rounds


def main(runner: str) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    native = NativePeers(runner, [ONNX])
    if not native.programs:
        return
    with tempfile.TemporaryDirectory() as folder:
        rows, forms = [], ["onnx", "pt2"]
        for name in filter(is_chosen, published.NETWORKS):
            stem = Path(folder, name)
            expected = write_files(native, stem, *published.NETWORKS[name]())
            rounds = measure(runner, native, stem, forms, expected)
            times = (duration(rounds.seconds(who)) for who in rounds.samples)
            rows.append([name, *times, *(rounds.ratio(ONNX, form) for form in forms)])
        table(
            f"Medians, and the time of {ONNX}'s C API over Kiln's.",
            ["Network", "From `.onnx`", "From `.pt2`", ONNX, "Ratio, `.onnx`", "Ratio, `.pt2`"],
            rows,
        )

        stem, forms = Path(folder, "mlp"), ["modules", "traced", "onnx", "pt2"]
        network = nn.Sequential(*mlp(32, 64, 64, 1))
        expected = write_files(native, stem, network, (torch.zeros(1, 32),))
        rounds = measure(runner, native, stem, forms, expected)
        table(
            "MLP 32-64-64-1 in each form, and its time over that of modules.",
            ["Form", "Kiln", "Over modules"],
            ([f, duration(rounds.seconds(f)), rounds.ratio(f, "modules")] for f in forms),
        )
