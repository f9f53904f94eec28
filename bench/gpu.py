"""Times a training step on a GPU, beside Python eager on the same card.

KILN_DEVICE=cpu tries the scripts with tiny sizes, and its times mean nothing.
"""

import os
import timeit
from dataclasses import dataclass, replace

import torch
from common import duration, figures_from
from torch import Tensor, nn
from torch.nn import functional
from training import LastStep

WIDTH, HEADS, CONTEXT, ALPHABET = 512, 8, 128, 256


@dataclass(frozen=True)
class Case:
    """gpu.q has the same networks, by name."""

    name: str
    title: str
    target: float
    batch: int
    steps: int
    blocks: int = 8
    precision: str = "float"
    # Whether Python has bfloat16, and fused attention and AdamW.
    is_tuned: bool = False


GPT = "GPT: 8 blocks, width 512, 8 heads, 128 tokens, batch 200; bfloat16"
CASES = [
    Case("mlp", "MLP 64-256-256-1, batch 256", 12, 256, 4000),
    Case("lstm", "LSTM (32 in, 2 x 128), 50 steps, batch 256", 2.3, 256, 500),
    Case("gpt", GPT, 1.1, 200, 40, precision="bfloat16", is_tuned=True),
    Case("gpt", "The same, with Python in floats and unfused", 5.5, 200, 40, precision="bfloat16"),
]


class Block(nn.Module):
    def __init__(self, is_fused: bool) -> None:
        super().__init__()
        self.is_fused = is_fused
        self.project = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH, bias=False))
        self.out = nn.Linear(WIDTH, WIDTH)
        self.expansion = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.project(x).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        if self.is_fused:
            mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        else:
            mask = x.new_full((CONTEXT, CONTEXT), -torch.inf).triu(1)
            mixed = (query @ key.mT / (WIDTH / HEADS) ** 0.5 + mask).softmax(-1) @ value
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        result: Tensor = x + self.expansion(x)
        return result


class Gpt(nn.Module):
    def __init__(self, case: Case) -> None:
        super().__init__()
        self.tokens = nn.Embedding(ALPHABET, WIDTH)
        self.positions = nn.Parameter(torch.zeros(CONTEXT, WIDTH))
        blocks = [Block(case.is_tuned) for _ in range(case.blocks)]
        self.layers = nn.Sequential(*blocks, nn.LayerNorm(WIDTH), nn.Linear(WIDTH, ALPHABET))

    def forward(self, x: Tensor) -> Tensor:
        scores: Tensor = self.layers(self.tokens(x) + self.positions)
        return scores.mT


def parts(case: Case) -> tuple[nn.Module, nn.Module, Tensor, Tensor]:
    rows = case.batch * case.steps
    if case.name == "gpt":
        tokens = torch.randint(ALPHABET, (rows, CONTEXT))
        return Gpt(case), nn.CrossEntropyLoss(), tokens, tokens
    layers: list[nn.Module]
    if case.name == "lstm":
        layers = [nn.LSTM(32, 128, 2, batch_first=True), LastStep(), nn.Linear(128, 1)]
        x = torch.randn(rows, 50, 32)
    else:
        layers = [nn.Linear(64, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 1)]
        x = torch.randn(rows, 64)
    return nn.Sequential(*layers), nn.MSELoss(), x, torch.randn(rows, 1)


def time_eager(case: Case, device: str) -> float:
    with torch.device(device):
        network, criterion, x, y = parts(case)
    optimizer = torch.optim.AdamW(network.parameters(), fused=case.is_tuned or None)

    def epoch() -> float:
        for inputs, targets in zip(x.chunk(case.steps), y.chunk(case.steps), strict=True):
            optimizer.zero_grad()
            with torch.autocast(x.device.type, torch.bfloat16, enabled=case.is_tuned):
                loss = criterion(network(inputs), targets)
            loss.backward()
            optimizer.step()
        return float(loss.item())

    epoch()
    return min(timeit.repeat(epoch, number=1, repeat=3)) / case.steps


def time_kiln(runner: str, case: Case, device: str, graph: bool) -> float:
    arguments = [case.name, device, case.batch, case.steps, case.blocks, case.precision, int(graph)]
    return figures_from(runner, "gpu.q", *map(str, arguments))[case.name]


def main(runner: str) -> None:
    device = os.environ.get("KILN_DEVICE", "cuda")
    if device != "cpu" and not torch.cuda.is_available():
        print("Skipped: PyTorch finds no CUDA device.")
        return
    card = "The CPU, with tiny sizes" if device == "cpu" else torch.cuda.get_device_name(device)
    print(f"{card}, PyTorch {torch.__version__}. A ratio above 1 means that Kiln is faster.\n")
    print("| A step of AdamW | Python eager | Kiln | Kiln with `graph` | Target |")
    print("|---" * 5 + "|")
    for full in CASES:
        case = replace(full, batch=1, steps=2, blocks=1) if device == "cpu" else full
        eager = time_eager(case, device)
        times = [time_kiln(runner, case, device, graph) for graph in (False, True)]
        cells = " | ".join(f"{duration(time)} ({eager / time:.2f}x)" for time in times)
        print(f"| {case.title} | {duration(eager)} | {cells} | {case.target}x |", flush=True)
