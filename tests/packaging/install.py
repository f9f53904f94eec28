"""Installs the build in a temporary folder, and uses it from there.

Usage: install.py CMAKE BUILD
"""

import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CMAKE, BUILD = sys.argv[1:3]
ROOT = Path(__file__).resolve().parents[2]
CONFIGURED = re.search(
    r"^CMAKE_INSTALL_PREFIX:PATH=(.*)", Path(BUILD, "CMakeCache.txt").read_text(), re.MULTILINE
)[1]


def run(*command, script="", **variables):
    return subprocess.run(
        command, input=script, cwd="/", capture_output=True, text=True, env=os.environ | variables
    )


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.stage = Path(cls.enterClassContext(tempfile.TemporaryDirectory(suffix=" it's")))
        cls.prefix = cls.stage / CONFIGURED.lstrip("/")
        result = run(CMAKE, "--install", BUILD, DESTDIR=str(cls.stage))
        assert result.returncode == 0, result.stderr
        # Staged files are not yet where the library will look for them.
        listing = subprocess.check_output(["readelf", "-d", cls.prefix / "lib/kiln.so"], text=True)
        cls.search_path = "".join(re.findall(r"path: \[(.*)\]", listing)).split(":")
        own = [folder for folder in cls.search_path if folder.startswith(f"{CONFIGURED}/lib/kiln")]
        cls.staged = {"LD_LIBRARY_PATH": ":".join(f"{cls.stage}{folder}" for folder in own)}

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" $q")))

    def kiln(self, *arguments, **more):
        result = run(self.prefix / "bin/kiln", *arguments, **self.staged, **more)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def attach(self, *options):
        result = run(self.prefix / "bin/kiln-attach", *options, self.home)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    @unittest.skipIf(
        os.environ.get("KILN_SANITIZER"), "a sanitized runner links the checkout's C++ library"
    )
    def test_nothing_is_loaded_from_the_checkout(self):
        maps = self.kiln(script=(ROOT / "tests/packaging/install/maps.q").read_text())
        self.assertIn("libtorch_cpu.so", maps)
        self.assertNotIn(str(ROOT), maps + "".join(self.search_path))

    def test_the_self_check_passes(self):
        report = self.kiln("kilncheck.q")
        self.assertGreaterEqual(len(re.findall("^ok ", report, re.MULTILINE)), 12)
        self.assertTrue(report.endswith("Kiln works here.\n"))

    def test_each_host_finds_its_entry_point(self):
        self.assertEqual(self.attach() + self.attach(), "")
        for file, entry, expected in (
            ("l64/ktorch", "fns", "110b"),
            ("l64/kiln", "api", "111b"),
            ("mod/kiln.li64", "kexport", "111b"),
        ):
            script = f'`add`use`Use in key((`$getenv[`QHOME],"/{file}")2:(`{entry};1))[]'
            self.assertEqual(self.kiln(script=script, QHOME=str(self.home)), f"{expected}\n")
        self.assertEqual((self.home / "kiln.q").read_text(), (ROOT / "q/kiln.q").read_text())

    def test_each_host_finds_kilnscore(self):
        self.attach()
        for file, entry in ("l64/kilnscore", "api"), ("mod/kilnscore.li64", "kexport"):
            script = f'`score`fit in key((`$getenv[`QHOME],"/{file}")2:(`{entry};1))[]'
            self.assertEqual(self.kiln(script=script, QHOME=str(self.home)), "10b\n")
        self.assertTrue((self.home / "kilnscore.q").samefile(self.prefix / "lib/kilnscore.q"))

    @unittest.skipIf(os.environ.get("KILN_SANITIZER"), "the example is not built with a sanitizer")
    def test_the_feed_handler_builds_and_scores_as_q_does(self):
        build = self.home.parent / self.home.name.replace(" $q", "-feed")
        self.addCleanup(shutil.rmtree, build)
        example = self.prefix / "share/kiln/examples/feed"
        for step in ("-S", example, "-B", build), ("--build", build):
            result = run(CMAKE, *step, CMAKE_PREFIX_PATH=str(self.prefix))
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        rows = self.kiln(ROOT / "tests/helpers/feed_plan.q", build / "trade.plan").splitlines()
        trades = "".join(row.rsplit(" ", 1)[0] + "\r\n" for row in rows)
        result = run(build / "feed", build / "trade.plan", script=trades + "\n1 A\n")
        self.assertEqual(result.stderr, "feed: line 42 is not: time symbol price size\n")
        self.assertEqual(len(rows), 40)
        for row, line in zip(rows, result.stdout.splitlines(), strict=True):
            expected, score = row.split(" ")[-1], float(line.split()[1])
            self.assertTrue(abs(score - float(expected)) < 1e-4 if expected else math.isnan(score))

    def test_another_ktorch_is_replaced_only_when_asked(self):
        theirs = self.home / "l64/ktorch.so"
        theirs.parent.mkdir()
        theirs.write_text("theirs")
        self.assertIn("is left as it is", self.attach())
        self.assertEqual(theirs.read_text(), "theirs")
        self.attach("--replace-ktorch")
        self.assertTrue(theirs.samefile(self.prefix / "lib/kiln.so"))
        self.assertEqual((self.home / "l64/ktorch.so.~1~").read_text(), "theirs")

    def test_help_and_version(self):
        self.assertIn("Usage: kiln", self.kiln("--help"))
        self.assertRegex(self.kiln("--version"), r"^kiln \d+\.\d+\.\d+\n$")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
