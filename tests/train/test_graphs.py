"""All that surrounds a CUDA graph, rehearsed on the CPU."""

import os
from unittest import mock

import graph_cases
import harness

os.environ["KILN_REHEARSE_GRAPHS"] = "1"


class Rehearsed(graph_cases.Graphs):
    def test_the_cpu_runs_eagerly_and_says_so(self):
        self.same("ran[.kiln.seq layers;(`adam;.01);none]")
        with mock.patch.dict(os.environ):
            del os.environ["KILN_REHEARSE_GRAPHS"]
            (warning,) = self.warnings()
        self.assertIn("without a graph: the module is not on a CUDA device", warning)


harness.main()
