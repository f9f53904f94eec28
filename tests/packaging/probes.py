"""Checks cmake/optional.cmake on a small project: what does not build is left out, with a notice.

Usage: probes.py CMAKE
"""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(Probed LANGUAGES CXX)
include([[{module}]])
probe(part part.cpp)
message(NOTICE "part=${{part}}")
"""
WORKS = "namespace kiln { int elsewhere(); } int part() { return kiln::elsewhere(); }"


class Probes(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        project = PROJECT.format(module=ROOT / "cmake/optional.cmake")
        (self.folder / "CMakeLists.txt").write_text(project)

    def configure(self, source, libtorch="first"):
        (self.folder / "part.cpp").write_text(source)
        command = [sys.argv[1], "-S", ".", "-B", "build", f"-DKILN_LIBTORCH={libtorch}"]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    def test_a_part_is_left_out_until_it_compiles_and_links(self):
        for source, reason in (
            ("#include <moved/header.hpp>", "moved/header.hpp"),
            ("namespace c10d { int gone(); } int part() { return c10d::gone(); }", "c10d::gone"),
        ):
            self.assertRegex(self.configure(source), "part does not build here.*\npart=0")
            self.assertIn(reason, (self.folder / "build/probes/part.log").read_text())
        self.assertEqual(self.configure(WORKS), "part=1\n")

    def test_a_success_is_remembered_until_libtorch_changes(self):
        """So a mistake in a part's own code stops the build, and does not drop the part."""
        self.configure(WORKS)
        self.assertIn("part=1", self.configure("a mistake"))
        self.assertIn("part=0", self.configure("a mistake", libtorch="second"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
