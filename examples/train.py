"""Trains a temperature forecast in PyTorch, and exports it for imported.q.

Usage: train.py FOLDER. It writes forecast.pt2 and scaler.csv there.
"""

import csv
import sys
from pathlib import Path

import numpy
import torch
from torch import Tensor, nn

WEATHER = Path(__file__).resolve().parent / "data/weather.csv"
FEATURES = ["temp", "dewpoint", "pressure", "wind"]
WINDOW = 8
AHEAD = 2  # rows, which are three hours apart
HELD_OUT = "2013-11"


class Forecaster(nn.Module):
    """A GRU over the window, with a gated head."""

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.gru = nn.GRU(len(FEATURES), width, batch_first=True)
        self.head = nn.Sequential(nn.Linear(width, 2 * width), nn.GLU(), nn.Linear(width, 1))

    def forward(self, windows: Tensor) -> Tensor:
        rise: Tensor = self.head(self.gru(windows)[0][:, -1])
        return rise


def station_examples(rows: list[dict[str, str]]) -> tuple[Tensor, Tensor, Tensor]:
    """Each window with nulls filled forward, the rise that followed, and whether it is held out."""
    values = torch.tensor([[float(row[name] or "nan") for name in FEATURES] for row in rows])
    positions = torch.arange(len(rows))[:, None].where(values.isfinite(), 0)
    filled = values.gather(0, positions.cummax(0).values)
    windows = filled[:-AHEAD].unfold(0, WINDOW, 1).transpose(1, 2)
    rises = (values[AHEAD:, :1] - values[:-AHEAD, :1])[WINDOW - 1 :]
    is_late = torch.tensor([row["time"] >= HELD_OUT for row in rows[WINDOW - 1 : -AHEAD]])
    is_whole = windows.isfinite().all((1, 2)) & rises[:, 0].isfinite()
    return windows[is_whole], rises[is_whole], is_late[is_whole]


def main(folder: Path) -> None:
    with WEATHER.open(newline="") as file:
        rows = list(csv.DictReader(file))
    stations = sorted({row["station"] for row in rows})
    parts = (station_examples([row for row in rows if row["station"] == s]) for s in stations)
    windows, rises, is_late = map(torch.cat, zip(*parts, strict=True))
    deviation, mean = torch.std_mean(windows[~is_late, -1], 0)
    inputs = (windows - mean) / deviation

    torch.manual_seed(1)
    network = Forecaster()
    optimizer = torch.optim.AdamW(network.parameters(), 0.005)
    training = (~is_late).nonzero()[:, 0]
    for _ in range(6):
        for batch in training[torch.randperm(len(training))].chunk(100):
            optimizer.zero_grad()
            torch.autograd.backward(nn.functional.mse_loss(network(inputs[batch]), rises[batch]))
            optimizer.step()
    network.eval()
    error = (network(inputs[is_late]) - rises[is_late]).abs().mean().item()
    print(f"Mean absolute error on held-out dates: {error:.5f}")

    any_batch = ({0: torch.export.Dim.DYNAMIC},)
    program = torch.export.export(network, (inputs[:2].contiguous(),), dynamic_shapes=any_batch)
    torch.export.save(program, folder / "forecast.pt2")
    scaler = numpy.column_stack([FEATURES, mean.tolist(), deviation.tolist()])
    numpy.savetxt(
        folder / "scaler.csv", scaler, "%s", ",", header="column,mean,deviation", comments=""
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
