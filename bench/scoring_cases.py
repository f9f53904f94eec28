"""The networks that the scoring benchmark times. scoring.q builds each again, by its name."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn

INPUTS = 256  # enough that a branch predictor cannot learn them
SYMBOLS = 4


class Apply(nn.Module):
    def __init__(self, function: Callable[..., Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, x: object) -> Tensor:
        return self.function(x)


class Carrying(nn.Module):
    """One step of an LSTM model, which is given its state and returns the next."""

    def __init__(self, network: nn.Sequential) -> None:
        super().__init__()
        self.lstm, self.head = network[0], network[-1]

    def forward(self, x: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        output, (h, c) = self.lstm(x, (h, c))
        return self.head(output[:, -1]), h, c


def mlp(*sizes: int) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for pair in pairwise(sizes):
        layers += [nn.Linear(*pair), nn.ReLU()]
    return layers[:-1]


def lstm() -> list[nn.Module]:
    last_step = Apply(lambda output_and_state: output_and_state[0][:, -1])
    return [nn.LSTM(128, 96, 2, batch_first=True), last_step, nn.Linear(96, 1)]


def convolutions(channels: int, size: int) -> list[nn.Module]:
    return [nn.Conv1d(channels, 32, size), nn.ReLU(), nn.Conv1d(32, 32, 3), nn.ReLU()]


def swap(first: int, second: int) -> nn.Module:
    return Apply(lambda x: x.transpose(first, second))


def transformer() -> list[nn.Module]:
    layer = nn.TransformerEncoderLayer(64, 4, 128, 0)
    encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
    # The layers start as copies, which ONNX Runtime could keep as one.
    for parameter in encoder.parameters():
        parameter.detach().add_(torch.randn_like(parameter), alpha=0.02)
    return [swap(0, 1), encoder, swap(0, 1), nn.Flatten(), nn.Linear(16 * 64, 1)]


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    layers: Callable[[], list[nn.Module]]
    shape: tuple[int, ...]  # of a peer's input, with the batch first
    narrow: bool = False  # also timed in bfloat16 and int8
    carry: bool = False
    streams: bool = False


CASES = [
    Case("mlp_small", "MLP 32-64-64-1", lambda: mlp(32, 64, 64, 1), (1, 32)),
    Case("mlp_large", "MLP 64-256-256-1", lambda: mlp(64, 256, 256, 1), (1, 64), True),
    Case("lstm_sequence", "LSTM 128, 2 x 96, 64 steps", lstm, (1, 64, 128), True),
    Case("lstm_step", "LSTM 128, 2 x 96, one step", lstm, (1, 1, 128), True, carry=True),
    Case("batch_small", "MLP 32-64-64-1, batch 64", lambda: mlp(32, 64, 64, 1), (64, 32)),
    Case("batch_large", "MLP 64-256-256-1, batch 64", lambda: mlp(64, 256, 256, 1), (64, 64), True),
    Case(
        "conv",
        "Conv1d 16-32-32, 64 steps",
        lambda: [*convolutions(16, 5), nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(32, 1)],
        (1, 16, 64),
    ),
    Case("transformer", "Transformer 2 x 64, 16 tokens", transformer, (1, 16, 64)),
    Case(
        "window_mlp",
        "Tick, window 32 x 8, MLP 256-64-1",
        lambda: [nn.Flatten(), *mlp(256, 64, 1)],
        (1, 32, 8),
        streams=True,
    ),
    Case(
        "window_conv",
        "Tick, window 32 x 8, Conv1d 8-32-32",
        lambda: [swap(1, 2), *convolutions(8, 3), nn.Flatten(), nn.Linear(32 * 28, 1)],
        (1, 32, 8),
        streams=True,
    ),
]


def ticks_and_windows(window: int, features: int) -> tuple[dict[str, Tensor], Tensor]:
    """A table for Kiln, and for the peers the window of each of its rows that has a full one."""
    count = INPUTS + SYMBOLS * (window - 1)
    symbols = torch.randperm(count) % SYMBOLS
    # Standardised already, so Kiln's encoding does its work but leaves the values as they are.
    columns = torch.randn(count, features + 1, dtype=torch.float64)
    columns = (columns - columns.mean(0)) / columns.std(0, correction=0)
    histories = [columns[: i + 1][symbols[: i + 1] == symbols[i], :-1] for i in range(count)]
    windows = [history[-window:] for history in histories if len(history) >= window]
    full = torch.tensor([len(history) >= window for history in histories])
    table = {"symbols": symbols, "columns": columns.T.contiguous(), "full": full}
    return table, torch.stack(windows).float().unsqueeze(1)


@dataclass
class Work:
    """What a call cannot avoid, counting only the matrix products."""

    flops: int = 0
    weight_bytes: int = 0
    bytes_read: int = 0


def work_of(case: Case, network: nn.Sequential) -> Work:
    work = Work()

    def product(weight: Tensor, vectors: int, reads: int = 1) -> None:
        work.flops += 2 * weight.numel() * vectors
        work.weight_bytes += weight.nbytes
        work.bytes_read += weight.nbytes * reads

    def count(layer: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        if isinstance(layer, nn.Conv1d):
            # A stream needs only the newest position.
            product(layer.weight, 1 if case.streams else output.shape[-1])
        elif isinstance(layer, nn.Linear):
            product(layer.weight, inputs[0].numel() // layer.in_features)
        elif isinstance(layer, nn.LSTM):
            steps = inputs[0].shape[1]
            for name, weight in layer.named_parameters():
                if name.startswith("weight"):
                    product(weight, steps, steps if "_hh_" in name else 1)
        elif isinstance(layer, nn.MultiheadAttention):
            tokens = len(inputs[0])
            product(layer.in_proj_weight, tokens)
            product(layer.out_proj.weight, tokens)
            work.flops += 4 * tokens * tokens * layer.embed_dim

    hooks = [layer.register_forward_hook(count) for layer in network.modules()]
    network(torch.zeros(case.shape))
    for hook in hooks:
        hook.remove()
    return work


class Problem:
    """A case with its weights and inputs, which are the same in every run and for every peer."""

    def __init__(self, case: Case) -> None:
        torch.manual_seed(0)
        network = nn.Sequential(*case.layers()).eval()
        self.case = case
        self.weights = network.state_dict()
        self.work = work_of(case, network)
        self.model = Carrying(network).eval() if case.carry else network
        self.state = [torch.zeros(2, 1, 96) for _ in "hc"] if case.carry else []
        if case.streams:
            self.for_q, self.inputs = ticks_and_windows(*case.shape[1:])
        else:
            self.inputs = torch.randn(INPUTS, *case.shape)
            self.for_q = {"inputs": self.inputs.squeeze()}
