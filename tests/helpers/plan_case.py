"""Compares plans with their modules, on each instruction set."""

import os
import unittest.mock
from pathlib import Path

import harness

PRELUDE = harness.load("helpers/plans.q")


class PlanCase(harness.Case):
    def check_on(self, *capabilities):
        lines = self.script.lines
        for capability in capabilities:
            self.script.lines = [PRELUDE, ".kiln.seed 1;", *lines]
            with (
                self.subTest(capability),
                unittest.mock.patch.dict(os.environ, ATEN_CPU_CAPABILITY=capability),
            ):
                self.check()

    def capabilities(self):
        """The baseline also stands for a build without libxsmm."""
        flags = Path("/proc/cpuinfo").read_text().split()
        needs = {"avx2": "avx2", "avx512": "avx512bw"}
        return ["default", *(name for name, flag in needs.items() if flag in flags)]
