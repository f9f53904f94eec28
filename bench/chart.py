"""Draws the README's chart from the ratios in docs/benchmarks.md.

Usage: chart.py >docs/speed.svg
"""

import html
import math
import re
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent / "docs/benchmarks.md"
# A stream, its best peer, and the ratios of the answer and of the whole tick.
RATIOS = re.compile(r"^\| ([^|]+window[^|]+) \| [A-Z][^|]+ \| ([\d.]+)x \| ([\d.]+)x", re.MULTILINE)
PARTS = {"The answer": "#b5502a", "The whole tick": "#d9b8a3"}
LEFT, TOP, ROW, BAR, DOUBLING, DOUBLINGS = 260, 62, 36, 14, 56, 7


def label(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.0f}" height="{BAR}" fill="{colour}"/>'


def main() -> None:
    streams = RATIOS.findall(PAGE.read_text())
    if not streams:
        raise LookupError(f"{PAGE.name} has no ratios for streams")
    bottom = TOP + ROW * len(streams)
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{bottom + 28}"',
        'font-family="sans-serif" font-size="13" fill="#222">',
    )
    print('<rect width="100%" height="100%" fill="#fff"/>')
    peers = "ONNX Runtime, OpenVINO and AOTInductor"
    print(label(350, 20, f"Times as fast as the best of {peers} on the whole window", "middle"))
    for index, (part, colour) in enumerate(PARTS.items()):
        print(bar(LEFT + 120 * index, 32, BAR, colour))
        print(label(LEFT + 120 * index + 20, 44, part))
    for power in range(DOUBLINGS + 1):
        x = LEFT + power * DOUBLING
        print(f'<path d="M{x} {TOP - 6}V{bottom}" stroke="#ddd"/>')
        print(label(x, bottom + 18, f"{2**power}x", "middle"))
    for index, (name, *ratios) in enumerate(streams):
        print(label(LEFT - 8, TOP + index * ROW + 19, name, "end"))
        for place, (ratio, colour) in enumerate(
            zip(map(float, ratios), PARTS.values(), strict=True)
        ):
            y, width = TOP + index * ROW + place * BAR, math.log2(ratio) * DOUBLING
            print(bar(LEFT, y, width, colour))
            print(label(LEFT + width + 6, y + 12, f"{ratio:.1f}x"))
    print("</svg>")


if __name__ == "__main__":
    main()
