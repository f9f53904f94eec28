"""What the benchmarks share."""

import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent

Timings = dict[str, float]


def run_script(runner: str, script: str, *arguments: str) -> str:
    command = [runner, str(HERE / script), *arguments]
    return subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True)


def figures_in(output: str) -> Timings:
    """For a script that prints a name and a number on each line."""
    return {name: float(number) for name, number in map(str.split, output.splitlines())}


def figures_from(runner: str, script: str, *arguments: str) -> Timings:
    return figures_in(run_script(runner, script, *arguments))


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.2f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.1f} ms"
