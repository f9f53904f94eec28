"""Calls of ATen's operators, recorded from the samples in PyTorch's own operator database."""

import itertools
import warnings
from dataclasses import dataclass

import harness
import oracle
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

harness.peer("expecttest")
harness.peer("numpy")
database = harness.peer("torch.testing._internal.common_methods_invocations")
aten = torch.ops.aten

MOST_ITEMS = 700
SYMBOLS = {
    torch.float32: "float",
    torch.float64: "double",
    torch.float16: "half",
    torch.bfloat16: "bfloat16",
    torch.bool: "bool",
    torch.uint8: "byte",
    torch.int8: "char",
    torch.int16: "short",
    torch.int32: "int",
    torch.int64: "long",
    torch.complex64: "cfloat",
    torch.complex128: "cdouble",
    torch.strided: "strided",
    torch.sparse_coo: "sparse",
    torch.contiguous_format: "contiguous",
    torch.preserve_format: "preserve",
    torch.channels_last: "channel2d",
    torch.channels_last_3d: "channel3d",
}


@dataclass
class Sample:
    overload: torch._ops.OpOverload
    args: list
    kwargs: dict

    @property
    def name(self):
        return self.overload.overloadpacket.__name__

    def copy(self):
        def fresh(value):
            if not isinstance(value, torch.Tensor):
                return value
            return value.detach().resolve_conj().clone(memory_format=torch.contiguous_format)

        return Sample(self.overload, *tree_map(fresh, (list(self.args), self.kwargs)))

    def run(self):
        return self.overload(*self.args, **self.kwargs)


def is_passable(value):
    if isinstance(value, torch.Tensor):
        dense = value.layout == torch.strided and not value.is_meta
        return dense and value.dtype in SYMBOLS and value.numel() <= MOST_ITEMS
    if isinstance(value, torch.dtype | torch.layout):
        return value in SYMBOLS
    if isinstance(value, int):
        return abs(value) < 2**63 - 1
    return value is None or isinstance(value, float | str | torch.device | torch.memory_format)


def source(code):
    """q writes the least long only as a null."""
    return oracle.Raw(code.replace(str(-(2**63)), "0N"))


def handle(tensor):
    flat = tensor.detach().to_dense().flatten()
    shape = oracle.q(torch.tensor(tensor.shape, dtype=torch.int64))
    maker = "C" if flat.is_complex() else "T"
    if flat.is_complex():
        items = oracle.q([flat.real, flat.imag])
        code = f"{maker}[{items};`{SYMBOLS[flat.real.dtype]};{shape}]"
    else:
        code = f"{maker}[{oracle.q(flat)};`{SYMBOLS[flat.dtype]};{shape}]"
    return source(code)


def is_plain_array(tensor):
    """Whether a q array says all there is to say about it."""
    plain = str(tensor.dtype) in oracle.SUFFIXES or tensor.dtype == torch.bool
    return plain and tensor.dim() > 0 and tensor.numel() > 0


def literal(value, tensor=handle):
    if isinstance(value, torch.Tensor):
        return source(tensor(value))
    if isinstance(value, list | tuple):
        return oracle.Raw(oracle.q([literal(item, tensor) for item in value]))
    if isinstance(value, torch.device):
        return oracle.Raw("`cpu")
    if isinstance(value, torch.dtype | torch.layout | torch.memory_format):
        return oracle.Raw(f"`{SYMBOLS[value]}")
    return source(oracle.q(value))


def call(name, args, kwargs, tensor=handle):
    items = [oracle.q(name), *(literal(value, tensor) for value in args)]
    if kwargs:
        items.append(oracle.q({key: literal(value, tensor) for key, value in kwargs.items()}))
    return f".kiln.aten({';'.join(items)})"


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.samples = []

    def __torch_dispatch__(self, overload, types, args=(), kwargs=None):
        sample = Sample(overload, args, kwargs or {})
        passable = all(map(is_passable, tree_leaves((args, sample.kwargs))))
        before = sample.copy() if passable and overload.namespace == "aten" else None
        result = sample.run()
        if before:
            self.samples.append(before)
        return result


def spread(items, count):
    """At most `count`, evenly, ending with the last."""
    return items[::-1][:: max(1, len(items) // count)][:count]


def record_database(recorder, dtypes, count):
    for info in database.op_db:
        if info.name.startswith("jiterator"):
            continue  # CUDA only
        supported = info.supported_dtypes("cpu")
        variants = [info.op, info.inplace_variant]
        for alias in info.aliases:
            variants += [alias.op, alias.inplace_variant]
        for dtype in [d for d in dtypes if d in supported] or sorted(supported, key=str)[:1]:
            inputs = list(itertools.islice(info.sample_inputs("cpu", dtype), 10 * count))
            for given, variant in itertools.product(spread(inputs, count), filter(None, variants)):
                # Inference mode shows an operator itself, and the other what it is made of.
                for whole in (True, False):
                    with torch.inference_mode(whole):
                        first = given.input
                        first = first.clone() if isinstance(first, torch.Tensor) else first
                        try:
                            with recorder:
                                variant(first, *given.args, **given.kwargs)
                        except (RuntimeError, TypeError, ValueError, IndexError):
                            pass  # Not every sample suits every variant.


def record_others():
    """Some operators have no samples there, or only large ones."""
    rand = torch.rand
    longs = torch.tensor
    volume, image, matrix = rand(1, 2, 3, 3, 3), rand(1, 2, 4, 4), rand(3, 3)
    aten.affine_grid_generator(rand(1, 2, 3), [1, 2, 3, 3], False)
    aten.binomial(torch.full([3], 20.0), rand(3))
    aten.chain_matmul([matrix, matrix])
    aten.col2im(rand(1, 4, 4), [3, 3], [2, 2], [1, 1], [0, 0], [1, 1])
    aten.conv_tbc(rand(4, 2, 3), rand(2, 3, 2), rand(2), 1)
    for lengths in (list, longs):
        scores = rand(5, 2, 3).log_softmax(2)
        aten.ctc_loss(scores, longs([[1, 2], [2, 1]]), lengths([5, 4]), lengths([2, 1]))
    aten.embedding_renorm(matrix, longs([0, 2]), 0.5, 2.0)
    aten.fake_quantize_per_channel_affine(matrix, rand(3), longs([0, 1, 2]).int(), 0, 0, 9)
    aten.fake_quantize_per_tensor_affine(matrix, 0.1, 1, 0, 9)
    aten.fill_diagonal_(rand(5, 2), 1.0, True)
    aten.grid_sampler_3d(volume, rand(1, 2, 2, 2, 3), 0, 0, False)
    aten.gru_cell(matrix, rand(3, 2), rand(6, 3), rand(6, 2), rand(6), rand(6))
    aten.kron(matrix, rand(2, 2))
    aten.lstm_cell(matrix, [rand(3, 2), rand(3, 2)], rand(8, 3), rand(8, 2), rand(8), rand(8))
    aten.max_pool1d_with_indices(rand(1, 2, 5), [2])
    aten.nll_loss(matrix, longs([0, 2, 1]), rand(3))
    aten.nll_loss2d(image, torch.randint(2, [1, 4, 4]), rand(2))
    aten.pad_sequence([rand(2, 2), rand(3, 2)])
    aten.poisson(20 * matrix)
    aten.reflection_pad3d(volume, [1] * 6)
    aten.replication_pad3d(volume, [1] * 6)
    aten.rnn_tanh_cell(matrix, rand(3, 2), rand(2, 3), rand(2, 2))
    aten.scaled_dot_product_attention(image, image, image, rand(4, 4))
    aten.slice_scatter(matrix, rand(2, 3), 0, 1)
    aten.unflatten_dense_tensors(rand(12), [matrix, rand(3)])
    aten.unique_dim_consecutive(matrix, 0, True, True)


def recorded(dtypes, count):
    """Samples by the name of their operator."""
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    recorder = Recorder()
    record_database(recorder, dtypes, count)
    with torch.inference_mode(), recorder:
        record_others()
    by_name = {}
    for sample in recorder.samples:
        by_name.setdefault(sample.name, []).append(sample)
    return by_name


def by_overload(samples, count):
    groups = {}
    for sample in samples:
        dtypes = [leaf.dtype for leaf in tree_leaves(sample.args) if isinstance(leaf, torch.Tensor)]
        groups.setdefault((sample.overload, *dtypes[:1]), []).append(sample)
    return [sample.copy() for group in groups.values() for sample in spread(group, count)]


def callable_names(case):
    return case.run_q('-1 " "sv string exec operator from .kiln.help`operator;').split()
