"""Times single calls of each peer.

Each makes one untimed pass over the inputs, which gives its outputs, and then timed passes until
SECONDS have gone. An input is picked before the clock starts, and its result is freed before the
clock stops.
"""

import gc
import importlib
import os
import subprocess
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter_ns
from typing import Any

import numpy
import torch
from common import HERE, run_script
from numpy.typing import NDArray
from scoring_cases import Problem

SECONDS = 0.1


@dataclass
class Sample:
    outputs: NDArray[numpy.float32]
    nanoseconds: NDArray[numpy.int64]
    clock: float  # the median nanoseconds of timing nothing


def read_sample(stem: Path) -> Sample:
    """From the raw vectors that scoring.q and onnx_peer.cpp write."""
    return Sample(
        numpy.fromfile(f"{stem}.outputs", numpy.float32),
        numpy.fromfile(f"{stem}.times", numpy.int64),
        float(numpy.median(numpy.fromfile(f"{stem}.clock", numpy.int64))),
    )


def compiled(source: str, build: Path, *options: str) -> Path:
    program = build / "bench" / Path(source).stem
    if not program.exists() or program.stat().st_mtime < (HERE / source).stat().st_mtime:
        program.parent.mkdir(exist_ok=True)
        compiler = [os.environ.get("CXX", "c++"), "-std=c++20", "-O2", "-Wall", "-Wextra"]
        subprocess.check_call([*compiler, str(HERE / source), "-o", str(program), *options])
    return program


def time_python(outputs: Sequence[Any], timed_pass: Callable[[], list[int]]) -> Sample:
    times: list[int] = []
    gc.disable()
    deadline = perf_counter_ns() + SECONDS * 1e9
    while perf_counter_ns() < deadline:
        times += timed_pass()
    gc.enable()
    clock = numpy.median([-perf_counter_ns() + perf_counter_ns() for _ in range(1000)])
    return Sample(numpy.stack(outputs).ravel(), numpy.array(times), float(clock))


@torch.inference_mode()
def time_eager(problem: Problem) -> Sample:
    model, inputs, state = problem.model, list(problem.inputs), problem.state
    outputs = []
    for x in inputs:
        output, *state = model(x, *state) if state else [model(x)]
        outputs.append(output.numpy())

    def timed_pass() -> list[int]:
        times = []
        for x in inputs:
            arguments = (x, *state)
            start = perf_counter_ns()
            model(*arguments)
            times.append(perf_counter_ns() - start)
        return times

    return time_python(outputs, timed_pass)


class Onnx:
    """ONNX Runtime, from Python and through its C API. Raises ImportError if it cannot be had."""

    def __init__(self, build: Path, folder: Path) -> None:
        fetch = [str(HERE.parent / "scripts/fetch-peers.sh"), str(build), "onnx"]
        subprocess.check_call(fetch, env=os.environ | {"KILN_PYTHON": sys.executable})
        sys.path.append(str(build / "onnx"))
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # its official builds report to their makers
        self.runtime = importlib.import_module("onnxruntime")
        self.folder = folder
        self.program = None
        if (headers := build / "onnx-include").exists():
            (library,) = (build / "onnx/onnxruntime/capi").glob("libonnxruntime.so.1.*")
            # The wheel lacks the link by which a program finds the library.
            if not (link := library.with_name("libonnxruntime.so.1")).exists():
                link.symlink_to(library.name)
            options = ["-isystem", str(headers), str(link), f"-Wl,-rpath,{link.parent}"]
            self.program = compiled("onnx_peer.cpp", build, *options)

    def export(self, problem: Problem) -> None:
        stem = self.folder / problem.case.name
        problem.inputs.numpy().tofile(f"{stem}.inputs")
        # The tracing exporter gives the same operators as the default one, many times sooner.
        with warnings.catch_warnings(action="ignore"):
            example = (problem.inputs[0], *problem.state)
            torch.onnx.export(problem.model, example, f"{stem}.onnx", dynamo=False)

    def time_from_python(self, problem: Problem) -> Sample:
        options = self.runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        file = self.folder / f"{problem.case.name}.onnx"
        session = self.runtime.InferenceSession(file, options, ["CPUExecutionProvider"])
        names = [given.name for given in session.get_inputs()]
        wanted = [result.name for result in session.get_outputs()]
        run, state = session.run, [part.numpy() for part in problem.state]
        feeds, outputs = [], []
        for x in problem.inputs.numpy():
            feeds.append(dict(zip(names, [x, *state], strict=True)))
            output, *state = run(wanted, feeds[-1])
            outputs.append(output)

        def timed_pass() -> list[int]:
            times = []
            for feed in feeds:
                start = perf_counter_ns()
                run(wanted, feed)
                times.append(perf_counter_ns() - start)
            return times

        return time_python(outputs, timed_pass)

    def time_from_c(self, problem: Problem) -> Sample:
        stem = self.folder / problem.case.name
        subprocess.check_call([str(self.program), str(stem), str(SECONDS)])
        return read_sample(stem)


def save_for_q(problem: Problem, folder: Path) -> None:
    torch.save(problem.weights, folder / f"{problem.case.name}.weights")
    torch.save(problem.for_q, folder / f"{problem.case.name}.data")


def time_kiln(runner: str, folder: Path, case: str, weights: list[str]) -> dict[str, Sample]:
    """A sample for each type of weights."""
    run_script(runner, "scoring.q", str(folder), str(SECONDS), case, *weights)
    return {kind: read_sample(folder / f"{case}.{kind}") for kind in weights}
