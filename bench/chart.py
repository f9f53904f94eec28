"""Draws the README's chart from the ratios in docs/benchmarks.md.

Usage: chart.py >docs/speed.svg
"""

import html
import math
import re
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent / "docs/benchmarks.md"
# A label, and the row of the page whose first ratio is against Python eager.
BARS = {
    "Score a row, small MLP": "MLP 32-64-64-1",
    "Score one step of an LSTM": "LSTM 128, 2 x 96, one step",
    "Score a tick, window of 32": "Tick, window 32 x 8, MLP 256-64-1",
    "Score 64 steps of an LSTM": "LSTM 128, 2 x 96, 64 steps",
    "Train an MLP, by fit": "The same, by `fit` on a table",
    "Train an LSTM": "LSTM (32 in, 2 x 64), 50 steps",
    "Train a convnet": "Convnet 1-16-32 on 28 x 28",
}
LEFT, TOP, ROW, DOUBLING = 200, 40, 26, 64


def ratio(row: str) -> float:
    found = re.search(rf"^\| {re.escape(row)} \|.*?([\d.]+)x\b", PAGE.read_text(), re.MULTILINE)
    if not found:
        raise LookupError(f"{PAGE.name} has no ratio for {row}")
    return float(found[1])


def label(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'


def main() -> None:
    bottom = TOP + ROW * len(BARS)
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{bottom + 28}"',
        'font-family="sans-serif" font-size="13" fill="#222">',
    )
    print('<rect width="100%" height="100%" fill="#fff"/>')
    print(label(LEFT, 22, "Times as fast as Python eager, on one core"))
    for power in range(7):
        x = LEFT + power * DOUBLING
        print(f'<path d="M{x} {TOP - 6}V{bottom}" stroke="#ddd"/>')
        print(label(x, bottom + 18, f"{2**power}x", "middle"))
    for index, (name, row) in enumerate(BARS.items()):
        y, width = TOP + index * ROW, math.log2(ratio(row)) * DOUBLING
        print(label(LEFT - 8, y + 14, name, "end"))
        print(f'<rect x="{LEFT}" y="{y}" width="{width:.0f}" height="18" fill="#b5502a"/>')
        print(label(LEFT + width + 6, y + 14, f"{ratio(row):.1f}x"))
    print("</svg>")


if __name__ == "__main__":
    main()
