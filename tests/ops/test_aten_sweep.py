"""Calls every operator with samples that have been spoilt, and looks for crashes and hangs.

KILN_SEED picks other calls, and KILN_CALLS says how many there are for each argument.
"""

import contextlib
import functools
import math
import os
import random
import resource
import select
import subprocess
import unittest

import aten_samples as samples
import harness
import oracle
import torch
from torch.utils._pytree import tree_map_only

CALLS = int(os.environ.get("KILN_CALLS", "4"))
MEMORY_CAP = 2 << 30
PATIENCE = 30  # seconds for one call
LONGS = [0, 0, 1, -1, -1, 2, -2, 3, 7, -7, 65, 1000, 2**16, 2**31 - 1, -(2**31), 2**32, 2**40]
LONGS += [-(2**40), 2**62, 2**63 - 1, 1 - 2**63, -(2**63)]
FLOATS = [0.0, -1.0, 0.5, 2.0, 1e-300, 1e9, 1e18, -1e15 + 0.5, 1e300, math.inf, -math.inf, math.nan]
DTYPES = [dtype for dtype in samples.SYMBOLS if isinstance(dtype, torch.dtype)]
chance = random.Random(int(os.environ.get("KILN_SEED", "0")))
pick = chance.choice


def holding(value, everywhere):
    def spoil(tensor):
        spoilt = tensor.clone()
        if spoilt.numel():
            index = slice(None) if everywhere else chance.randrange(spoilt.numel())
            odd = value if tensor.is_floating_point() or tensor.is_complex() else pick(LONGS)
            spoilt.view(-1)[index] = torch.tensor(odd, dtype=torch.tensor(odd).dtype)
        return spoilt

    return spoil


def resized(dim, size):
    def spoil(tensor):
        shape = list(tensor.shape) or [1]
        shape[dim % len(shape)] = size
        return tensor.new_ones(shape)

    return spoil


def wrapped(template):
    return lambda tensor: oracle.Raw(template.format(samples.handle(tensor)))


def often_sparse(tensor):
    template = pick(["{}", *[".kiln.aten(`to_sparse;{})"] * 2, ".kiln.aten(`to_sparse;{};1)"])
    return wrapped(template)(tensor)


def tensor_spoiler():
    dtype = pick(DTYPES)
    return pick(
        [
            holding(pick(FLOATS), False),
            holding(pick(FLOATS), True),
            holding(pick([math.nan, math.inf]), False),
            resized(chance.randrange(60), 0),
            resized(pick([0, -1]), 0),
            resized(chance.randrange(60), pick([1, 2, 9])),
            lambda tensor: tensor.to(dtype),
            lambda tensor: holding(pick(FLOATS), False)(tensor.to(dtype)),
            lambda tensor: tensor.new_ones(pick([(), (0,), (1,), (0, 0), (1,) * 30])),
            lambda tensor: tensor.unsqueeze(pick([0, -1])),
            lambda tensor: tensor[0] if tensor.dim() and len(tensor) else tensor[None],
            wrapped(".kiln.aten(`numpy_T;{})"),
            wrapped("{{.kiln.aten(`expand_as;.kiln.aten(`max;x);x)}}[{}]"),
        ]
    )


def invented(kind):
    """Some value of a type in a schema."""
    if kind.startswith("Optional["):
        return pick([None, invented(kind[9:-1])])
    if kind.startswith("List["):
        return [invented(kind[5:-1]) for _ in range(pick([1, 2, 2, 3]))]
    if kind == "Tensor":
        shape = pick([(3,), (3, 3), (3, 3), (3, 3, 3), (3, 3, 3, 3)])
        return (3 * torch.rand(shape)).to(pick([torch.float32] * 3 + [torch.int64]))
    choices = {
        "int": [0, 1, 1, 2, 3],
        "float": [0.5, 1.0],
        "number": [1, 2.0],
        "bool": [False, True],
        "str": ["sum", "mean", "max", "floor", "trunc", "nuc", "same", "reflect", "circular", "U"],
        "ScalarType": DTYPES,
        "Layout": [torch.strided, torch.sparse_coo],
        "MemoryFormat": [torch.contiguous_format, torch.channels_last, torch.channels_last_3d],
        "Device": ["cpu"],
    }
    return pick(choices.get(kind, [None]))


def spoilt(value, kind):
    if isinstance(value, oracle.Raw):
        return value
    if isinstance(value, torch.Tensor):
        return tensor_spoiler()(value) if chance.random() < 0.9 else pick(LONGS + FLOATS)
    if isinstance(value, list | tuple) and value:
        inner = kind.removeprefix("Optional[")[5:].rstrip("]")
        one = list(value)
        index = chance.randrange(len(one))
        one[index] = spoilt(one[index], "Tensor" if "Tensor" in inner else inner)
        return pick([one, one, one, [one[index]] * len(one), [], value[1:], [*value, value[0]]])
    if type(value) is int and "number" not in kind:
        return pick(LONGS)
    if type(value) in (int, float):
        return pick(FLOATS + LONGS)
    return invented(kind)


@functools.cache
def schemas(name):
    packet = getattr(samples.aten, name)
    known = set(torch._C._dispatch_get_all_op_names())
    overloads = [getattr(packet, overload) for overload in sorted(packet.overloads())]
    return [overload._schema for overload in overloads if overload.name() in known]


def spoilt_call(name, recorded):
    """Every argument goes by name, so that one can be changed or added anywhere."""
    schema = pick(schemas(name))
    values = {}
    if recorded:
        sample = pick(recorded).copy()
        original = sample.overload._schema
        schema = original if chance.random() < 0.8 else schema
        names = [argument.name for argument in original.arguments]
        values = {**dict(zip(names, sample.args, strict=False)), **sample.kwargs}
    kinds = {a.name: str(a.real_type) for a in schema.arguments if a.name != "generator"}
    values = {key: value for key, value in values.items() if key in kinds}
    for argument in schema.arguments:
        if argument.name in kinds and not argument.has_default_value():
            values.setdefault(argument.name, invented(kinds[argument.name]))
    if chance.random() < 0.25:
        values = tree_map_only(torch.Tensor, tensor_spoiler(), values)
    for key in chance.sample(sorted(kinds), min(len(kinds), pick([0, 1, 1, 1, 1, 2, 2]))):
        values[key] = spoilt(values.get(key, invented(kinds[key])), kinds[key])
    exact = f"{name}.{schema.overload_name or 'default'}"
    if chance.random() < 0.1:
        return samples.call(exact, [], values, often_sparse)
    if schema.is_mutable or chance.random() < 0.5:
        return samples.call(exact, [], values)
    return "descend " + samples.call(exact, [], values, lambda x: f"learnt {samples.handle(x)}")


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@unittest.skipIf(harness.SANITIZER, "a sanitizer maps far more than the cap on memory")
class Sweep(harness.Case):
    def attempt(self, calls):
        """Gives the outcome of each call that ended: + for a result, and ~ for an error."""
        script = self.write_script(
            [
                harness.load("helpers/aten_samples.q"),
                harness.load("ops/aten_sweep/attempts.q"),
                *(f"try{oracle.quoted(code)}" for code in calls),
            ]
        )
        with subprocess.Popen(
            [harness.RUNNER, script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "OMP_NUM_THREADS": "1"},
            preexec_fn=limit_memory,
        ) as process:
            output = b""
            while select.select([process.stdout], [], [], PATIENCE)[0]:
                if not (more := os.read(process.stdout.fileno(), 1 << 16)):
                    return output, f"status {process.wait()}"
                output += more
            process.kill()
            return output, "a hang"

    def test_no_call_ends_the_process(self):
        recorded = samples.recorded([torch.float32, torch.int64], 1 + CALLS // 20)
        calls = []
        for name in samples.callable_names(self):
            most = max(len(schema.arguments) for schema in schemas(name))
            for _ in range(CALLS * max(1, min(most, 8) - 1)):
                with contextlib.suppress(RuntimeError):  # Python cannot make every odd tensor.
                    calls.append(spoilt_call(name, recorded.get(name)))
        faults = []
        outcomes = b""
        while len(outcomes) < len(calls):
            batch = calls[len(outcomes) :][:2000]
            output, ending = self.attempt(batch)
            # MKL prints its complaints there too.
            ended = bytes(mark for mark in output if mark in b"+~")
            outcomes += ended
            if len(ended) < len(batch) or ending != "status 0":
                faults.append(f"{ending}: {batch[min(len(ended), len(batch) - 1)]}")
                print(faults[-1], flush=True)
                outcomes += b"!" * (len(ended) < len(batch))
        print(f"{len(calls)} calls, {outcomes.count(b'+')} with a result")
        self.assertEqual(len(faults), 0)
        self.assertGreater(outcomes.count(b"+"), len(calls) / 5)


if __name__ == "__main__":
    harness.main()
