"""What the Python tests share. Each is run as: FOLDER/test_NAME.py RUNNER, from tests/."""

import importlib
import os
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import oracle

RUNNER = sys.argv[1]
TESTS = Path(__file__).resolve().parent.parent
SKIPPED = 77
# The optional parts that the build lacks, as cmake/optional.cmake records them.
LEFT_OUT = os.environ.get("KILN_LEFT_OUT", "").split()
WRITES_LOGS = "libcrc32c" not in LEFT_OUT
# Set by scripts/sanitize.sh.
SANITIZER = os.environ.get("KILN_SANITIZER")

measures_memory = unittest.skipIf(SANITIZER, "a sanitizer holds on to freed memory")


def load(path):
    """The line of q that loads a script in tests/, whatever folder q is in."""
    return rf"\l {TESTS / path}"


def peer(name):
    """Imports a package from scripts/fetch-peers.sh, or skips the whole file."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        print(f"skipped: {name} is not installed")
        sys.exit(SKIPPED)


def needs(part):
    """Skips the whole file if the build lacks an optional part."""
    if part in LEFT_OUT:
        print(f"skipped: built without {part}")
        sys.exit(SKIPPED)


class Case(unittest.TestCase):
    """Each test has a folder of its own, and a script of q checks that runs there."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.script = oracle.Script()

    def write_script(self, lines):
        path = self.folder / "script.q"
        path.write_text("\n".join([r"\l kiln.q", *lines, ""]))
        return path

    def run_q(self, *lines, memory_cap=None):
        """Runs q code in a new process with Kiln loaded, and returns what it printed."""

        def cap_memory():
            resource.setrlimit(resource.RLIMIT_DATA, (memory_cap, memory_cap))

        result = subprocess.run(
            [RUNNER, self.write_script(lines)],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
            # A sanitizer reserves far more than any cap.
            preexec_fn=cap_memory if memory_cap and not SANITIZER else None,
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def check(self):
        """Runs the checks gathered in `script`, and starts a new one."""
        output = self.run_q(load("helpers/check.q"), *self.script.lines, ".check.done[]")
        self.assertRegex(output, r"[1-9]\d* passed, 0 failed\n$")
        self.script = oracle.Script()


def main():
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
