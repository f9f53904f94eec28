"""How `fit` scales with the rows and the window."""

from common import duration, figures_from


def main(runner: str) -> None:
    times = figures_from(runner, "tables.q", "times")
    narrow, wide = (figures_from(runner, "tables.q", window)["bytes"] for window in ("1", "128"))
    print("| Case | | Against | | Ratio | Target |\n|---|---|---|---|---|---|")
    rows = [
        ("Encoding 10M rows x 16 floats", "encode", "copying them", "copy", "under 2"),
        ("An epoch on 10M ticks", "large", "on 1M", "small", "at most 12"),
    ]
    for title, own, other_title, other, target in rows:
        cells = [title, duration(times[own]), other_title, duration(times[other])]
        print("|", " | ".join(cells), f"| {times[own] / times[other]:.2f} | {target} |")
    print(
        f"| Peak memory, 2M ticks, window 128 | {wide / 1e6:.0f} MB | window 1 "
        f"| {narrow / 1e6:.0f} MB | {wide / narrow:.2f} | 1, batches aside |"
    )
