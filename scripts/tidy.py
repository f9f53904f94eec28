"""Runs clang-tidy on every source of a configured build, in unity batches, several at a time.

Usage: tidy.py BUILD [PATTERN]. With a pattern, only the batches whose path holds it are read.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def batches(build: Path, pattern: str) -> list[dict[str, str]]:
    """The compile commands, less two flags that are for g++ alone.

    clang cannot read g++'s precompiled header, and it warns about libstdc++'s own code.
    """
    commands = json.loads((build / "compile_commands.json").read_text())
    return [
        entry | {"command": re.sub(r"-include \S+cmake_pch\.hxx|-Werror ", "", entry["command"])}
        for entry in commands
        if pattern in entry["file"] and "cmake_pch" not in entry["file"]
    ]


def merged_by_layer(commands: list[dict[str, str]], folder: Path) -> list[dict[str, str]]:
    """Joins the batches of each layer in one file, since parsing ATen takes most of the time."""
    layers: dict[str, dict[str, str]] = {}
    others = []
    for entry in commands:
        batch = entry["file"]
        if not (layer := re.search(r"/(kiln_\w+)\.dir/Unity/", batch)):
            others.append(entry)
            continue
        file = str(folder / f"{layer[1]}.cpp")
        with open(file, "a") as source:
            source.write(f'#include "{batch}"\n')
        command = entry["command"].rpartition(" -c ")[0] + f" -c {shlex.quote(file)}"
        layers[file] = entry | {"file": file, "command": command}
    return [*layers.values(), *others]


def passes(database: str, file: str) -> bool:
    result = subprocess.run(
        [
            "clang-tidy",
            "--quiet",
            f"-p={database}",
            f"--config-file={ROOT / '.clang-tidy'}",
            f"--header-filter=^{re.escape(str(ROOT))}/(src|runner|tests|bench)/",
            file,
        ],
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main(build: str, pattern: str = "") -> int:
    with (
        tempfile.TemporaryDirectory() as database,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        commands = merged_by_layer(batches(Path(build), pattern), Path(database))
        Path(database, "compile_commands.json").write_text(json.dumps(commands))
        # Given a file, clang-tidy runs every command that compiles it.
        files = dict.fromkeys(entry["file"] for entry in commands)
        results = list(pool.map(partial(passes, database), files))
    print(f"clang-tidy: {sum(results)} of {len(results)} batches are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
