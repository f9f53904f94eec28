"""kilnscore.so and the C library score what kiln.so saved, in processes that have no libtorch."""

import ctypes
import math
import os
import subprocess
from pathlib import Path

import harness
from plan_case import PlanCase

LIBRARIES = Path(harness.RUNNER).resolve().parent.parent / "lib"
PREPARE = [
    harness.load("helpers/tables/streams.q"),
    harness.load("score_library/kilnscore/prepare.q"),
]
LOAD = [harness.load("helpers/check.q"), harness.load("score_library/kilnscore/load.q")]


class InQ(PlanCase):
    def check_without_kiln(self, *lines, **variables):
        script = self.folder / "alone.q"
        script.write_text("\n".join([*LOAD, *lines, ".check.done[]", ""]))
        result = subprocess.run(
            [harness.RUNNER, script],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env=os.environ | variables,
        )
        self.assertRegex(result.stdout + result.stderr, r"[1-9]\d* passed, 0 failed\n$")

    def setUp(self):
        super().setUp()
        self.run_q(*PREPARE)

    def test_each_function(self):
        self.check_without_kiln(
            harness.load("score_library/kilnscore/functions.q"),
        )

    def test_errors(self):
        self.check_without_kiln(
            harness.load("score_library/kilnscore/errors.q"),
        )

    def test_a_plan_goes_on_with_any_instruction_set(self):
        for capability in self.capabilities():
            engine = "baseline" if capability == "default" else capability
            self.check_without_kiln(
                f'.check.true"`{engine} in .kiln.explain[plan]`engine"',
                '.check.true"near[.kiln.score[plan;rest];expected 0]"',
                ATEN_CPU_CAPABILITY=capability,
            )

    def test_it_brings_no_library_and_starts_no_thread(self):
        if harness.SANITIZER:
            self.skipTest("a sanitizer has libraries of its own")
        scored = '.check.true"near[.kiln.score[plan;rest];expected 0]"'
        self.check_without_kiln(
            scored,
            harness.load("score_library/kilnscore/alone.q"),
        )
        # Its own errors are thrown and caught apart from a C++ library that the host has.
        failed = '.check.fails[".kiln.load`:rest";"load: *not a plan*"]'
        self.check_without_kiln(scored, failed, LD_PRELOAD="libstdc++.so.6")

    def test_as_a_module_and_beside_kiln(self):
        self.script.lines.append(harness.load("score_library/kilnscore/beside.q"))
        self.check()


class Column(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("type", ctypes.c_int),
        ("width", ctypes.c_int64),
        ("items", ctypes.c_void_p),
    ]


def columns(*given):
    """Each is a name, q's number for its type, a width, and a ctypes array."""
    described = [
        Column(n.encode(), kind, width, ctypes.addressof(a)) for n, kind, width, a in given
    ]
    result = (Column * len(given))(*described)
    result.kept = given
    return result


def array(kind, items):
    return (kind * len(items))(*items)


class InC(harness.Case):
    SYMBOLS, TIMES = [b"a", b"b"] * 6, [10**18 + 10**9 * i for i in range(12)]

    def setUp(self):
        if harness.SANITIZER:
            self.skipTest("Python cannot load a sanitized library")
        super().setUp()
        self.c = ctypes.CDLL(str(LIBRARIES / "libkilnscore.so"))
        self.c.kiln_load.restype = ctypes.c_void_p
        self.c.kiln_error.restype = self.c.kiln_class_name.restype = ctypes.c_char_p
        self.c.kiln_prepare.restype = self.c.kiln_result_width.restype = ctypes.c_int64

    def load(self, name):
        plan = ctypes.c_void_p(self.c.kiln_load(bytes(self.folder / name)))
        self.addCleanup(self.c.kiln_free, plan)
        return plan

    def fit(self, name, target, loss, outputs):
        """Saves a plan, and gives its model's predictions as q prints them."""
        line = f"fitted[`:{name};update y:{target} from t;`{loss};{outputs}]"
        return self.run_q(harness.load("score_library/kilnscore/for_c.q"), line).splitlines()

    def score(self, plan, rows, function="kiln_score", width=1):
        given = columns(
            ("px", 6, 0, array(ctypes.c_int32, rows)),
            ("unused", 0, 0, array(ctypes.c_int32, rows)),
            # Each symbol is a string of its own, at another address.
            ("sym", 11, 0, array(ctypes.c_char_p, [bytes([*self.SYMBOLS[i], 0]) for i in rows])),
            ("time", 12, 0, array(ctypes.c_int64, [self.TIMES[i] for i in rows])),
        )
        results = array(ctypes.c_double, [0] * len(rows))
        count, width = ctypes.c_int64(len(rows)), ctypes.c_int64(width)
        status = getattr(self.c, function)(plan, given, 4, count, results, width)
        return list(results) if status == 0 else self.c.kiln_error().decode()

    def check_near(self, scores, printed):
        self.assertEqual([math.isnan(score) for score in scores], [not each for each in printed])
        for score, each in zip(scores, printed, strict=True):
            self.assertTrue(not each or abs(score - float(each)) < 1e-3, (score, each))

    def test_rows_through_a_save_and_a_swap(self):
        first = self.fit("first.plan", "1000+til 12", "mse", 1)
        second = self.fit("second.plan", "neg px", "mse", 1)
        plan = self.load("first.plan")
        self.assertEqual(self.c.kiln_result_width(plan), 1)
        self.check_near(self.score(plan, range(12), "kiln_peek"), first)
        self.check_near(self.score(plan, range(5)), first[:5])
        self.assertEqual(self.c.kiln_save(bytes(self.folder / "saved.plan"), plan), 0)
        self.check_near(self.score(self.load("saved.plan"), range(5, 12)), first[5:])
        self.assertEqual(self.c.kiln_swap(plan, self.load("second.plan")), 0)
        self.assertEqual(self.c.kiln_prepare(plan, ctypes.c_int64(0)), 2)
        self.assertEqual(self.c.kiln_prepare(plan, ctypes.c_int64(-1)), 0)
        self.check_near(self.score(plan, range(5, 12)), second[5:])
        counts = array(ctypes.c_int64, [0] * 12)
        self.assertEqual(self.c.kiln_health(plan, counts), 0)
        self.assertEqual(counts[:10], [10, 2, 0, 0, 0, 0, 0, 0, 1, 2])
        self.assertRegex(self.score(plan, [0]), "column `time is out of order")
        self.assertEqual(self.c.kiln_forget(plan), 0)
        self.check_near(self.score(plan, range(12)), second)

    def test_classes(self):
        printed = self.fit("classes.plan", "`down`flat`up til[12]div 4", "ce", 3)
        plan = self.load("classes.plan")
        names = [self.c.kiln_class_name(plan, 0, int(x)) for x in self.score(plan, range(12))[2:]]
        self.assertEqual([name.decode() for name in names], printed[2:])
        self.assertIsNone(self.c.kiln_class_name(plan, 0, 3))

    def test_arrays(self):
        self.run_q(
            harness.load("score_library/kilnscore/line.q"),
        )
        plan, results = self.load("line.plan"), array(ctypes.c_float, [0, 0])
        inputs = columns(("", 8, 2, array(ctypes.c_float, [1, 1, 10, 0])))
        arguments = plan, inputs, 1, ctypes.c_int64(2)
        self.assertEqual(self.c.kiln_score_arrays(*arguments, columns(("", 8, 1, results)), 1), 0)
        self.assertEqual(list(results), [6, 21])
        self.assertEqual(self.c.kiln_score_arrays(*arguments, columns(("", 8, 2, results)), 1), -1)
        self.assertRegex(self.c.kiln_error(), b"output 0 must have .* a width of 1")
        self.assertRegex(self.score(plan, [0]), "use kiln_score_arrays")

    def test_errors(self):
        self.fit("first.plan", "px", "mse", 1)
        self.assertEqual(self.score(None, [0]), "the plan is NULL")
        plan = self.load("first.plan")
        self.assertEqual(self.score(plan, [0], width=2), "the plan gives 1 number for a row, not 2")
        self.assertIsNone(self.load("absent").value)
        self.assertRegex(self.c.kiln_error(), b"cannot read .*absent")


harness.main()
