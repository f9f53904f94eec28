"""Runs each example briefly, and the q blocks of the manual.

Usage: examples.py RUNNER
"""

import csv
import gzip
import math
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy

ROOT = Path(__file__).resolve().parents[2]
WEATHER = ROOT / "examples/data/weather.csv"
LEFT_OUT = os.environ.get("KILN_LEFT_OUT", "").split()


def complaints(result):
    """What went to stderr, less the warning that `compile` gives in a build without libxsmm."""
    if "libxsmm" not in LEFT_OUT:
        return result.stderr
    return re.sub(r"(?m)^.*this Kiln was built without libxsmm, .*\n", "", result.stderr)


def run(script, *arguments):
    command = [sys.argv[1], str(ROOT / "examples" / script), *map(str, arguments)]
    with tempfile.TemporaryDirectory() as elsewhere:
        return subprocess.run(
            command, cwd=elsewhere, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )


def idx(array):
    return struct.pack(f">I{array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


def write_fashion_files(folder):
    """Fashion-MNIST's files, holding the digits enlarged to its 28 x 28. Two are compressed."""
    rows = numpy.loadtxt(ROOT / "examples/data/digits.csv", numpy.uint8, delimiter=",")
    images = (rows[:, :64].reshape(-1, 8, 8) * 15).repeat(3, 1).repeat(3, 2)
    images = numpy.pad(images, ((0, 0), (2, 2), (2, 2)))
    for name, array in (("images-idx3", images), ("labels-idx1", rows[:, 64])):
        (folder / f"train-{name}-ubyte.gz").write_bytes(gzip.compress(idx(array[:1400])))
        (folder / f"t10k-{name}-ubyte").write_bytes(idx(array[1400:]))


def last_value_errors():
    """For each station, the mean change in temperature over six hours, from November on."""
    with WEATHER.open() as file:
        rows = [row for row in csv.DictReader(file) if row["time"] >= "2013-11"]
    for station in ("EWR", "JFK", "LGA"):
        temp = numpy.array([float(r["temp"] or "nan") for r in rows if r["station"] == station])
        yield numpy.nanmean(abs(temp[2:] - temp[:-2]))


def forecast_from(text):
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        file.write(text.encode())
        file.flush()
        return run("forecast.q", file.name)


class Examples(unittest.TestCase):
    def figures(self, result, pattern):
        self.assertEqual(result.returncode, 0, result.stderr)
        return [float(figure) for figure in re.findall(pattern, result.stdout)]

    def test_digits(self):
        (accuracy,) = self.figures(run("digits.q"), r"held-out accuracy: (\d+\.\d)%\n$")
        self.assertGreaterEqual(accuracy, 96)

    def test_custom_loss_learns_its_quantile(self):
        (share,) = self.figures(run("custom_loss.q"), r"line: ([\d.]+)%")
        self.assertAlmostEqual(share, 90, delta=2)

    def test_forecast_beats_the_last_value(self):
        result = run("forecast.q")
        network = self.figures(result, r"[A-Z]{3} *\| ([\d.]+) +[\d.]+")
        last_value = self.figures(result, r"[A-Z]{3} *\| [\d.]+ +([\d.]+)")
        for ours, theirs, expected in zip(network, last_value, last_value_errors(), strict=True):
            self.assertAlmostEqual(theirs, expected, places=5)
            self.assertLess(ours, 0.9 * expected)

    def test_forecast_reads_a_file_as_people_save_it(self):
        header, *rows = WEATHER.read_text().splitlines()
        lines = [header, *(row for row in rows if "2013-10-20" < row < "2013-11-05")]
        quoted = [",".join(f'"{field}"' for field in line.split(",")[::-1]) for line in lines]
        texts = (
            "\n".join(lines),
            "\ufeff" + "\r\n".join([*quoted, "", ",,", ""]),
            "\r".join(lines).replace(",,", ",NA,").replace(",", ";"),
            "\n".join(lines).replace(",", "\t"),
        )
        plain, *saved = (self.figures(forecast_from(text), r"\| ([\d.]+) ") for text in texts)
        self.assertEqual((len(plain), saved), (3, 3 * [plain]))

    def test_forecast_says_what_is_wrong_with_a_file(self):
        text = "\n".join(WEATHER.read_text().splitlines()[:4])
        for wrong, message in (
            ("", "needs a header and rows"),
            (text.replace(",", ";").replace("4.4", "4,4"), "line 3: temp must be a plain"),
            (text.replace(",", "|"), "line 1: the header must name time, station"),
            (text.replace(",4.4,", ",4,4,"), "line 3: expected 7 fields, got 8"),
            (text.replace("\n", "\n\n").replace("4.4", "4.4C"), "line 5: temp must be a plain"),
            (text.replace("EWR", '"New\nark"'), "line 2: a quoted field must end on its line"),
            (re.sub("EWR|JFK|LGA", "", text), "line 2: station is empty here and in every row"),
            (text.replace("2013-01-01T", "01/01/2013 "), "line 2: time must be a time that"),
        ):
            result = forecast_from(wrong)
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)

    def test_research_finds_the_planted_signal(self):
        result = run("research.q", "-days", 10, "-quotes", 400)
        (rank_ic,) = self.figures(result, r"fold 1/1 .* rankic ([\d.]+)")
        self.assertGreater(rank_ic, 0.03)
        self.assertRegex(result.stdout, r"validation rows\nimbalance \|")
        (difference,) = self.figures(result, r"within (\S+) of predict")
        self.assertLess(difference, 1e-8)

    def test_replay_gives_what_predict_gives(self):
        result = run("replay.q")
        rows = len(WEATHER.read_text().splitlines()) - 1
        (difference,) = self.figures(result, rf"\n{rows} ticks, within (\S+) degrees")
        self.assertLess(abs(difference), 1e-3)
        percentiles = self.figures(result, r"\n(?:p\d+|max) *\| ([\d.]+)")
        self.assertEqual((len(percentiles), percentiles), (5, sorted(percentiles)))
        whole = self.figures(result, r"\n(?:p\d+|max) *\| [\d.]+ +([\d.]+)")
        self.assertTrue(
            all(tick >= answer for tick, answer in zip(whole, percentiles, strict=True))
        )
        self.assertRegex(result.stdout, r"lstm .* prepare")
        self.assertEqual(sum(self.figures(result, r"\n +\d+\.\d\d +(\d+) #*(?=\n)")), rows)

    def test_a_network_from_python_has_the_same_error_in_q(self):
        with tempfile.TemporaryDirectory(suffix=" it's $HOME") as folder:
            command = [sys.executable, ROOT / "examples/train.py", folder]
            trained = subprocess.run(command, capture_output=True, text=True)
            scored = run("imported.q", folder)
        (in_python,), (in_q,) = (self.figures(r, r"dates: ([\d.]+)") for r in (trained, scored))
        self.assertAlmostEqual(in_q, in_python, delta=1e-4)
        self.assertLess(in_q, numpy.mean(list(last_value_errors())))
        self.assertNotIn("aten", scored.stdout)

    def test_fashion(self):
        with tempfile.TemporaryDirectory(suffix=" it's $HOME") as folder:
            self.assertIn("there is no file", run("fashion.q", folder).stderr)
            write_fashion_files(Path(folder))
            (accuracy,) = self.figures(run("fashion.q", folder, "-epochs", 3), r"y: ([\d.]+)%")
            self.assertGreater(accuracy, 80)

            labels = Path(folder, "t10k-labels-idx1-ubyte")
            labels.write_bytes(labels.read_bytes()[:-1])
            self.assertIn("is not a whole IDX file", run("fashion.q", folder).stderr)

    def test_gpt_learns_a_repeating_text(self):
        sentence = "the quick brown fox jumps over the lazy dog. "
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(sentence * 20)
            file.flush()
            result = run("gpt.q", file.name, "-steps", 100)
        first, last = self.figures(result, r"loss ([\d.]+)")
        self.assertGreater(first, math.log(len(set(sentence))) / 2)
        self.assertLess(last, 0.3)
        self.assertIn("quick brown fox", result.stdout)

    def test_the_manual(self):
        """The q blocks of each page run in order, as one script, after Python's that make files."""
        for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
            text = page.read_text()
            script = "".join(re.findall(r"```q\n(.*?)```", text, re.DOTALL))
            if not script:
                continue
            with self.subTest(page.name), tempfile.TemporaryDirectory() as folder:
                if ".kiln.exported" in script and "aotinductor" in LEFT_OUT:
                    self.skipTest("built without aotinductor")
                Path(folder, "examples").symlink_to(ROOT / "examples")
                for export in re.findall(r"```python\n(import torch\n.*?)```", text, re.DOTALL):
                    subprocess.run([sys.executable, "-c", export], cwd=folder, check=True)
                result = subprocess.run(
                    [sys.argv[1]], input=script, cwd=folder, capture_output=True, text=True
                )
                self.assertEqual((result.returncode, complaints(result)), (0, ""))

    def test_the_manual_links_to_what_exists(self):
        for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
            prose = re.sub(r"```.*?```|``.*?``|`.*?`", "", page.read_text(), flags=re.DOTALL)
            for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                        slugs = [re.sub(r"[^\w -]", "", h).lower() for h in headings]
                        self.assertIn(
                            anchor.replace("-", " "), [s.replace("-", " ") for s in slugs]
                        )


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
