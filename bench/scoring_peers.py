"""Times single calls of the peers that are called from Python.

Each makes one untimed pass over the inputs, which gives its outputs, and then timed passes until
SECONDS have gone. An input is picked before the clock starts, and its result is freed before the
clock stops.
"""

import gc
import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter_ns
from typing import Any

import numpy
import torch
from native_peers import SECONDS, Sample
from scoring_cases import Problem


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


def time_onnx(problem: Problem, stem: Path) -> Sample:
    runtime = importlib.import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = runtime.InferenceSession(f"{stem}.onnx", options, ["CPUExecutionProvider"])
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
