"""Starts the test tickerplant for the length of a `with` block."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Tickerplant:
    process: subprocess.Popen[str]
    port: int


def program_beside(runner: str | Path) -> Path:
    """Where the runner's build puts the tickerplant. It is absent if KX's C library is."""
    return Path(runner).resolve().parent.parent / "tests/tickerplant/tickerplant"


@contextmanager
def running(program: str | Path, *flags: str | int | Path) -> Iterator[Tickerplant]:
    """Enters once the tickerplant is listening, and kills it on leaving."""
    command = [str(word) for word in (program, *flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = process.stdout.readline() if process.stdout else ""
            if not port:
                raise RuntimeError("the tickerplant did not start")
            yield Tickerplant(process, int(port))
        finally:
            process.kill()
