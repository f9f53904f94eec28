"""Times plans of imported and traced networks, beside ONNX Runtime's C API on the same file."""

import importlib
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path

import numpy
import torch
from common import HERE, duration, run_script
from scoring import ROUNDS, TOLERANCE, table
from scoring_cases import INPUTS, mlp
from scoring_peers import SECONDS, Onnx, Sample, read_sample
from torch import Tensor, nn

PEER = "ONNX Runtime, C"


def write_files(stem: Path, network: nn.Module, example: tuple[Tensor, ...]) -> Tensor:
    """Exports the network with a batch of one, and gives its first output for each input."""
    first = torch.randn(INPUTS, *example[0].shape[1:])
    # The peer's further inputs are zeros.
    inputs = (first, *(other.new_zeros(INPUTS, *other.shape[1:]) for other in example[1:]))
    one = tuple(each[:1] for each in inputs)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network, one, f"{stem}.onnx", dynamo=False)
        torch.export.save(torch.export.export(network, one), f"{stem}.pt2")
    torch.save(network.state_dict(), f"{stem}.weights")
    torch.save(list(inputs), f"{stem}.data")
    first.numpy().tofile(f"{stem}.inputs")
    with torch.no_grad():
        outputs: Tensor | tuple[Tensor, ...] = network(*inputs)
    return outputs if isinstance(outputs, Tensor) else outputs[0]


def measure(
    runner: str, onnx: Onnx, stem: Path, forms: list[str], expected: Tensor
) -> dict[str, float]:
    """The median seconds of each form, and of the peer. They take turns."""
    samples: dict[str, list[Sample]] = defaultdict(list)
    for _ in range(ROUNDS):
        run_script(runner, "imported.q", str(stem.parent), str(SECONDS), stem.name, *forms)
        for form in forms:
            samples[form].append(read_sample(Path(f"{stem}.{form}")))
        subprocess.check_call([str(onnx.program), str(stem), str(SECONDS)])
        samples[PEER].append(read_sample(stem))
    for name, (sample, *_) in samples.items():
        error = numpy.abs(sample.outputs - expected.flatten().numpy()).max()
        if not error <= TOLERANCE:  # so that NaN fails
            sys.exit(f"{stem.name}: {name} differs from PyTorch by {error:g}")
    return {
        name: float(numpy.median(numpy.concatenate([each.nanoseconds for each in rounds]))) / 1e9
        for name, rounds in samples.items()
    }


def main(runner: str) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    sys.path.append(str(HERE.parent / "tests/kiln"))
    makers = importlib.import_module("networks").NETWORKS
    pattern = os.environ.get("CASES", "")
    with tempfile.TemporaryDirectory() as folder:
        try:
            onnx = Onnx(Path(runner).resolve().parent.parent, Path(folder))
        except ImportError as error:
            print(f"SKIPPED: ONNX Runtime ({error}).")
            return
        if not onnx.program:
            print("SKIPPED: ONNX Runtime's C API, whose headers need micromamba, mamba or conda.")
            return

        rows = []
        for name in filter(re.compile(pattern).search, makers):
            stem = Path(folder, name)
            times = measure(runner, onnx, stem, ["onnx", "pt2"], write_files(stem, *makers[name]()))
            ratios = (f"{times[PEER] / times[form]:.2f}x" for form in ("onnx", "pt2"))
            rows.append([name, *map(duration, times.values()), *ratios])
        table(
            f"Medians, and the time of {PEER} {onnx.runtime.__version__} over Kiln's.",
            ["Network", "From `.onnx`", "From `.pt2`", PEER, "Ratio, `.onnx`", "Ratio, `.pt2`"],
            rows,
        )

        stem, forms = Path(folder, "mlp"), ["modules", "traced", "onnx", "pt2"]
        expected = write_files(stem, nn.Sequential(*mlp(32, 64, 64, 1)), (torch.zeros(1, 32),))
        times = measure(runner, onnx, stem, forms, expected)
        table(
            "MLP 32-64-64-1 in each form, and its time over that of modules.",
            ["Form", "Kiln", "Over modules"],
            ([f, duration(times[f]), f"{times[f] / times['modules']:.2f}x"] for f in forms),
        )
