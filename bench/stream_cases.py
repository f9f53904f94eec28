"""The networks whose streams are timed, with the multiplications that a tick cannot avoid."""

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass

import torch
from common import HERE
from scoring_cases import Apply, convolutions, mlp, swap
from torch import Tensor, nn

sys.path.append(str(HERE.parent / "tests/helpers"))
published = importlib.import_module("networks")


@dataclass(frozen=True)
class Stream:
    name: str
    title: str
    network: Callable[[], nn.Module]
    window: int
    features: int
    # Multiplications: those that wait for the new row, and those of a whole tick. Then the weights
    # that the answer reads.
    answer: int
    whole: int
    weights: int


def lstm(features: int, layers: int, width: int, window: int) -> Stream:
    def network() -> nn.Module:
        last_step = Apply(lambda output_and_state: output_and_state[0][:, -1])
        layer = nn.LSTM(features, width, layers, batch_first=True)
        return nn.Sequential(layer, last_step, nn.Linear(width, 1))

    projection, square = 4 * width * features, 4 * width * width
    answer = projection + (layers - 1) * square
    whole = projection + window * (2 * layers - 1) * square
    title = f"LSTM {features}, {layers} x {width}, window {window}"
    return Stream(f"lstm{width}", title, network, window, features, answer, whole, answer)


class PooledGru(nn.Module):
    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.gru = nn.GRU(features, width, 2, batch_first=True)
        self.score = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1))
        self.head = nn.Linear(width, 1)

    def forward(self, x: Tensor) -> Tensor:
        outputs, _ = self.gru(x)
        result: Tensor = self.head((self.score(outputs).softmax(1) * outputs).sum(1))
        return result


def gru(features: int, width: int, window: int) -> Stream:
    weights = 3 * width * features + 4 * width * width
    whole = 3 * width * features + window * 10 * width * width
    title = f"GRU {features}, 2 x {width}, attention, window {window}"
    return Stream(
        "gru", title, lambda: PooledGru(features, width), window, features, weights, whole, weights
    )


def tcn(features: int, width: int, window: int) -> Stream:
    def network() -> nn.Module:
        blocks = (published.TemporalBlock(width if i else features, width, 2**i) for i in range(4))
        return nn.Sequential(swap(1, 2), *blocks, Apply(lambda x: x[..., -1]), nn.Linear(width, 1))

    work = 4 * features * width + 7 * 3 * width * width
    title = f"TCN {features}, 8 x {width}, window {window}"
    return Stream("tcn", title, network, window, features, work, work, work)


def deeplob() -> Stream:
    """At the paper's sizes. Its stages work on 20, 10 and 1 places of the book."""
    square, gates = 32 * 32, 4 * 64
    # The newest tap of each convolution, and the last three steps of the branches and the LSTM.
    branches = 3 * 32 * 64 + 8 * 64 * 64
    stages = 20 * (64 + 2 * square) + 10 * 4 * square + 12 * square
    answer = stages + 3 * 32 * 64 + 16 * 64 * 64 + 3 * 192 * gates + 2 * 64 * gates
    whole = answer + 31 * 6 * square + 2 * branches + 2 * 192 * gates + 80 * 64 * gates
    weights = 18 * square + branches + (192 + 64) * gates
    return Stream(
        "deeplob",
        "DeepLOB, window 100 x 40",
        lambda: published.DeepLob(32, 64, 64),
        *(100, 40, answer, whole, weights),
    )


def patchtst() -> Stream:
    """RevIN makes every value depend on the new row."""
    channels, patches, width = 8, 8, 32
    weights = 16 * width + 2 * 8 * width * width
    work = channels * patches * (weights + 2 * 2 * patches * width + 4 * width)
    return Stream(
        "patchtst",
        "PatchTST, window 64 x 8",
        lambda: published.PatchTst(64, channels, 16, 8, width),
        *(64, channels, work, work, weights),
    )


def flat_window() -> nn.Module:
    return nn.Sequential(nn.Flatten(), *mlp(256, 64, 1))


def convolved_window() -> nn.Module:
    return nn.Sequential(swap(1, 2), *convolutions(8, 3), nn.Flatten(), nn.Linear(32 * 28, 1))


STREAMS = [
    lstm(128, 2, 96, 64),
    lstm(192, 3, 160, 96),
    gru(16, 48, 40),
    tcn(16, 32, 64),
    deeplob(),
    patchtst(),
    Stream("mlp", "MLP 256-64-1, window 32 x 8", flat_window, 32, 8, 576, 16448, 576),
    Stream("conv", "Conv1d 8-32-32, window 32 x 8", convolved_window, 32, 8, 4736, 4736, 4736),
]


def network_of(stream: Stream) -> nn.Module:
    torch.manual_seed(0)
    return stream.network().eval()
