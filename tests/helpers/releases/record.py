"""Records what a release offers and computes, for test_releases.py to hold later ones to.

Usage: record.py RUNNER NAME, where RUNNER is that release's own build.
"""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
RECORDS = HERE.parents[1] / "releases"
# Categories need not be UTF-8, and Latin-1 passes any byte through.
ENCODING = "latin-1"


def output_of(runner, *arguments):
    command = [Path(runner).resolve(), *arguments]
    return subprocess.check_output(
        command, cwd=HERE.parent.parent, stdin=subprocess.DEVNULL, encoding=ENCODING
    )


def facts_from(runner, topic, release):
    """Lines of a subject and its items, between tabs. Each topic but the flags has a q script."""
    if topic == "flags":
        flags = re.findall(r"^  (-\S+(?: [A-Z]+)?) ", output_of(runner, "--help"), re.MULTILINE)
        return "\t".join(["flags", *flags]) + "\n"
    return output_of(runner, HERE / f"{topic}.q", release)


def record(runner, release):
    release.mkdir()
    output_of(runner, HERE / "checkpoints.q", release)
    for topic in ("interface", "flags", "operators", "results", "predictions", "programs"):
        (release / f"{topic}.txt").write_text(facts_from(runner, topic, release), ENCODING)


if __name__ == "__main__":
    record(sys.argv[1], RECORDS / sys.argv[2])
