"""How `fit` scales with the rows and the window, and `fit` and `score` with the groups."""

import resource
import subprocess

from common import HERE, Timings, duration, figures_from, figures_in

GROUP_KEYS = [
    *("int", "sym", "date"),
    *("int int", "sym sym", "date date", "sym date", "date sym"),
    *("int int int", "sym sym sym", "date date date", "sym date int"),
]
# A poor hash of the keys takes all the memory, or all day.
MEMORY_CAP = 4 << 30
SECONDS_CAP = 120


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def measure_groups(runner: str, work: str, groups: int, keys: str) -> Timings | None:
    """Runs one case in a process of its own. Gives None if it fails, as it does past a cap."""
    try:
        output = subprocess.check_output(
            [runner, str(HERE / "groups.q"), work, str(groups), *keys.split()],
            stdin=subprocess.DEVNULL,
            text=True,
            timeout=SECONDS_CAP,
            preexec_fn=cap_memory,
        )
    except subprocess.SubprocessError:
        return None
    return figures_in(output)


def growth_cells(few: Timings | None, many: Timings | None) -> list[str]:
    """The time at both sizes and its growth, and then the same for the peak memory."""
    cells = []
    for name, show in (("seconds", duration), ("bytes", lambda size: f"{size / 1e6:.0f} MB")):
        cells += [show(figures[name]) if figures else "failed" for figures in (few, many)]
        cells.append(f"{many[name] / few[name]:.1f}" if few and many and few[name] else "")
    return cells


def report_groups(runner: str, few: int, many: int) -> None:
    print(f"Two rows in each of {few:,} and {many:,} groups. Linear growth is {many / few:.0f}.\n")
    print(f"| Keys | Work | Time, {few:,} | {many:,} | Growth | Peak memory, {few:,} ", end="")
    print(f"| {many:,} | Growth | Time over `group`'s |\n{'|---' * 9}|")
    for keys in GROUP_KEYS:
        results = {
            work: [measure_groups(runner, work, groups, keys) for groups in (few, many)]
            for work in ("fit", "score", "group")
        }
        peer = results["group"][1]
        for work, (small, large) in results.items():
            ratio = f"{large['seconds'] / peer['seconds']:.1f}" if large and peer else ""
            cells = [keys, f"`{work}`", *growth_cells(small, large), ratio]
            print("|", " | ".join(cells), "|", flush=True)


def report_rows(runner: str) -> None:
    times = figures_from(runner, "tables.q", "times")
    narrow, wide = (figures_from(runner, "tables.q", window)["bytes"] for window in ("1", "128"))
    print("| Case | | Against | | Ratio |\n|---|---|---|---|---|")
    rows = [
        ("Encoding 10M rows x 16 floats", "encode", "copying them", "copy"),
        ("An epoch on 10M ticks", "large", "on 1M", "small"),
    ]
    for title, own, other_title, other in rows:
        cells = [title, duration(times[own]), other_title, duration(times[other])]
        print("|", " | ".join(cells), f"| {times[own] / times[other]:.2f} |")
    print(
        f"| Peak memory, 2M ticks, window 128 | {wide / 1e6:.0f} MB | window 1 "
        f"| {narrow / 1e6:.0f} MB | {wide / narrow:.2f} |"
    )


def main(runner: str) -> None:
    report_rows(runner)
    print()
    report_groups(runner, 100_000, 1_000_000)
