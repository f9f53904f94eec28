"""Under -w, a result that q's heap has no room for is an error, and q lives on."""

import subprocess

import harness

REFUSED = r"^\w+: .*q's -w"
FITTED = harness.load("api/workspace/fitting.q")


class Workspace(harness.Case):
    def outcomes(self, megabytes, prepare, *calls):
        """What each call gives, as a count or an error. The process must outlive them all."""
        lines = [f"-1@[{{[ignored] string count {call}}};::;::];" for call in calls]
        command = [harness.RUNNER, self.write_script([*prepare, *lines]), "-w", str(megabytes)]
        return subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True).splitlines()

    def test_the_runner_counts_blocks_and_slabs(self):
        script = [
            harness.load("api/workspace/slabs.q"),
        ]
        self.assertEqual(
            self.outcomes(200, script, "til 5000000", "til 9000000"),
            ["0 64", "16 64", "80 128", "5000000", "wsfull"],
        )
        self.assertEqual(
            self.outcomes(100, [], "til 4000000", "til 5000000"), ["4000000", "wsfull"]
        )

    def test_a_list_takes_a_power_of_two_and_the_heap_grows_by_slabs(self):
        sizes = ("5000000", "10000000", "20000000", "500000 9", "1000000 9")
        calls = [f".kiln.tensor .kiln.tensor(`zeros;{size})" for size in sizes]
        # The blocks come to 32, 64, 128, 35 and 70 MB, and -w 100 allows one slab of 64.
        results = self.outcomes(100, [], *calls)
        self.assertEqual(results[::3], ["5000000", "500000"])
        self.assertRegex(results[1], "would take 64 MB, and q's -w leaves 0 MB in whole slabs")
        self.assertRegex(results[2], "would take 128 MB")
        self.assertRegex(results[4], r"would take 70 MB, and q's -w leaves 6\d MB")

        results = self.outcomes(128, [], *calls)
        self.assertRegex(results.pop(2), "would take 128 MB, and q's -w leaves 64 MB")
        self.assertEqual(results, ["5000000", "10000000", "500000", "1000000"])

    def test_many_small_vectors_from_a_module(self):
        prepare = [
            harness.load("api/workspace/modules.q"),
        ]
        *refused, small = self.outcomes(
            100,
            prepare,
            ".kiln.evaluate(net;x)",
            ".kiln.score[plan;x]",
            ".kiln.score[plan]each x",
            ".kiln.state wide",
            ".kiln.vector .kiln.vector 100#enlist til 100000",
            ".kiln.resolve 100#enlist til 100000",
            ".kiln.resolve til 3000000",
            ".kiln.score[plan;1000#x]",
        )
        self.assertEqual(len(refused), 7)
        for result in refused:
            self.assertRegex(result, REFUSED + "|^resolve: q cannot serialise")
        self.assertEqual(small, "1000")

    def test_vector_targets_and_probabilities(self):
        prepare = [
            FITTED,
            harness.load("api/workspace/wide_targets.q"),
        ]
        *refused, small = self.outcomes(
            100,
            prepare,
            ".kiln.predict[vectors;rows]",
            ".kiln.score[.kiln.compile[vectors;::];rows]",
            ".kiln.probabilities[classes;rows]",
            ".kiln.score[.kiln.compile[classes;enlist[`probabilities]!enlist 1b];rows]",
            ".kiln.probabilities[classes;1000#rows]",
        )
        self.assertEqual(len(refused), 4)
        for result in refused:
            self.assertRegex(result, REFUSED)
        self.assertEqual(small, "1000")

    def test_a_refused_result_leaves_a_plan_as_it_was(self):
        prepare = [
            FITTED,
            harness.load("api/workspace/window.q"),
        ]
        refused, nulls = self.outcomes(
            100, prepare, ".kiln.score[plan;rows]", "where null .kiln.score[plan;rows 0]"
        )
        self.assertRegex(refused, REFUSED)
        self.assertEqual(nulls, "300")


if __name__ == "__main__":
    harness.main()
