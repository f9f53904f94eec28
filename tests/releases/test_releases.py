"""Holds Kiln to what earlier releases offered, saved and computed, as this folder records it.

Never record a release again to make this pass: a failure here is a user's program that breaks.
"""

import math
import subprocess
import unittest

import harness
import torch
from releases.record import ENCODING, RECORDS, facts_from

RELEASES = [path.parent for path in sorted(RECORDS.glob("*/interface.txt"))]


def parsed(text):
    """The items of each subject."""
    lines = [line.split("\t") for line in text.rstrip("\n").split("\n")]
    facts = {subject: items for subject, *items in lines}
    assert len(facts) == len(lines), "a subject comes twice"
    return facts


def missing(recorded, current):
    """What has gone or changed. Whatever has been added is passed over."""
    return [
        (subject, item)
        for subject, items in recorded.items()
        for item in items
        if item not in current.get(subject, [])
    ]


def is_near(recorded, current, tolerance):
    try:
        return math.isclose(float(recorded), float(current), rel_tol=tolerance, abs_tol=tolerance)
    except ValueError:
        return recorded == current


def differing(recorded, current, tolerance):
    """The first item of each subject that is not as it was."""
    found = []
    for subject, items in recorded.items():
        now = current.get(subject, [])
        if len(now) != len(items):
            found.append(f"{subject}: {len(now)} items, and there were {len(items)}")
            continue
        found += [
            f"{subject}: item {place} is {new}, and was {old}"
            for place, (old, new) in enumerate(zip(items, now, strict=True))
            if not is_near(old, new, tolerance)
        ][:1]
    return found


class Releases(harness.Case):
    maxDiff = None

    def facts(self, topic):
        """The recorded and the current facts, for each release."""
        self.assertTrue(RELEASES)
        for release in RELEASES:
            recorded = (release / f"{topic}.txt").read_text(ENCODING)
            yield parsed(recorded), parsed(facts_from(harness.RUNNER, topic, release))

    def test_names_ranks_options_and_defaults_stay(self):
        for recorded, current in self.facts("interface"):
            self.assertEqual(missing(recorded, current), [])

    def test_columns_and_keys_of_results_stay(self):
        for recorded, current in self.facts("results"):
            self.assertEqual(missing(recorded, current), [])

    def test_operators_stay_while_pytorch_has_them(self):
        # Every release offers the dispatcher's operators, and not those of TorchScript alone.
        names = (name.partition(".") for name in torch._C._dispatch_get_all_op_names())
        in_pytorch = {
            (name.removeprefix("aten::"), overload or "default") for name, _, overload in names
        }
        for recorded, current in self.facts("operators"):
            overloads = set(missing(recorded, {}))
            self.assertGreater(len(overloads & in_pytorch), 0.9 * len(overloads))
            self.assertEqual(set(missing(recorded, current)) & in_pytorch, set())

    def test_the_runners_flags_stay(self):
        for recorded, current in self.facts("flags"):
            self.assertEqual(missing(recorded, current), [])

    def test_the_runner_takes_its_own_flags_and_passes_on_the_others(self):
        script = self.write_script(['-1" "sv .z.x;', "-1@[{string count til x};50000000;::];"])
        command = [harness.RUNNER, script, "-q", "-w", "200", "-n", "3"]
        output = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True)
        self.assertEqual(output, "-n 3\nwsfull\n")

    def test_checkpoints_predict_and_resume_as_they_did(self):
        # Most of the models compute in reals, as all plans do.
        for recorded, current in self.facts("predictions"):
            self.assertEqual(differing(recorded, current, 1e-5), [])

    @unittest.skipUnless(torch.backends.mkl.is_available(), "dropout draws differently without MKL")
    def test_seeded_programs_train_the_same_models(self):
        for recorded, current in self.facts("programs"):
            self.assertEqual(differing(recorded, current, 1e-7), [])

    def test_an_addition_passes_and_a_loss_or_a_change_fails(self):
        recorded = parsed("drop\tp=0.5\t0:p\nrelu\tinplace=0b\n")
        self.assertEqual(missing(recorded, recorded | parsed("drop\tp=0.5\tq=1\t0:p\nnew\tx")), [])
        self.assertEqual(
            missing(recorded, parsed("drop\tp=0.1\t1:p")),
            [("drop", "p=0.5"), ("drop", "0:p"), ("relu", "inplace=0b")],
        )
        numbers = parsed("loss\t1\tnull")
        self.assertEqual(differing(numbers, parsed("loss\t1.000001\tnull"), 1e-5), [])
        for changed in ("loss\t1.001\tnull", "loss\t1\t0", "loss\t1", "other\t1\tnull"):
            self.assertEqual(len(differing(numbers, parsed(changed), 1e-5)), 1)


if __name__ == "__main__":
    harness.main()
