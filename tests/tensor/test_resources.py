"""Threads keep within the CPU affinity, and freed memory is reused but not hoarded."""

import os
import subprocess
import unittest
import unittest.mock

import harness

CPUS = sorted(os.sched_getaffinity(0))
WORK = harness.load("tensor/resources/work.q")
COUNTS = '-1" "sv string .kiln.setting each`threads`interopthreads;'
MASKS = '-1 system"grep -h Cpus_allowed_list /proc/",string[.z.i],"/task/*/status";'
FAULTS = """faults:{"J"$first system"awk '{print $10}' /proc/",string[.z.i],"/stat"}"""


class Threads(harness.Case):
    def on_cpus(self, cpus, *lines, **variables):
        """The two settings after some work, and the mask of each thread that there then is."""
        others = {name: x for name, x in os.environ.items() if not name.endswith("_NUM_THREADS")}
        script = self.write_script([*lines, WORK, COUNTS, MASKS])
        counts, *masks = subprocess.check_output(
            ["taskset", "-c", ",".join(map(str, cpus)), harness.RUNNER, script],
            env=others | variables,
            stdin=subprocess.DEVNULL,
            text=True,
        ).splitlines()
        return list(map(int, counts.split())), [mask.split()[1] for mask in masks]

    def test_one_cpu_has_one_thread_whatever_the_environment_asks(self):
        for variables in (
            {},
            {"OMP_NUM_THREADS": "8"},
            {"MKL_NUM_THREADS": "8", "MKL_DYNAMIC": "0"},
        ):
            with self.subTest(variables):
                self.assertEqual(self.on_cpus(CPUS[-1:], **variables), ([1, 1], [str(CPUS[-1])]))

    @unittest.skipIf(len(CPUS) < 2, "needs two CPUs")
    def test_the_environment_chooses_within_the_mask(self):
        for asked, given in (("1", 1), ("2", 2), ("8", 2)):
            counts, _ = self.on_cpus(CPUS[:2], OMP_NUM_THREADS=asked, MKL_DYNAMIC="false")
            self.assertEqual(counts[0], given)

    def test_the_setting_may_ask_for_more_threads_but_not_more_cpus(self):
        counts, masks = self.on_cpus(
            CPUS[-1:], ".kiln.setting(`threads;3);", ".kiln.setting(`interopthreads;2);"
        )
        self.assertEqual(counts, [3, 2])
        self.assertGreaterEqual(len(masks), 3)
        self.assertEqual(set(masks), {str(CPUS[-1])})


class Caps(harness.Case):
    def under(self, prefix, options, *lines):
        command = [*prefix, harness.RUNNER, self.write_script(lines), *options]
        return subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True).splitlines()

    @unittest.skipIf(harness.SANITIZER, "a sanitizer maps far more than any cap")
    def test_a_tensor_past_the_limit_of_the_process_is_refused(self):
        (result,) = self.under(
            ["prlimit", "--data=2000000000"], [], "-1@[.kiln.tensor;(`zeros;600000000);::];"
        )
        self.assertRegex(result, "would take 2.4 GB; the limit is this process's memory, 2 GB")


class Memory(harness.Case):
    @harness.measures_memory
    def test_freed_blocks_are_used_again(self):
        work = "work:{.kiln.tensor each 8#enlist(`ones;500000);}"
        measure = "work[]; before:faults[]; do[50;work[]]; -1 string faults[]-before;"
        pages_in_one_round = 8 * 500000 * 4 // 4096
        self.assertLess(int(self.run_q(FAULTS, work, measure)), pages_in_one_round / 4)

    @harness.measures_memory
    def test_at_most_128_mb_is_kept(self):
        grow = "held:{.kiln.tensor(`ones;x)}each 7500000-100000*til 30; .kiln.free each held;"
        start = ".kiln.tensor(`ones;10); before:.test.resident[]"
        kept = int(
            self.run_q(
                harness.load("helpers/resident.q"),
                start,
                grow,
                "-1 string .test.resident[]-before;",
            )
        )
        self.assertLess(kept, (128 + 8) * 2**20)


class Host(harness.Case):
    def test_the_affinity_and_the_environment_are_left_as_they_were(self):
        report = '-1 system"grep Cpus_allowed: /proc/",string[.z.i],"/status; env | grep ^OMP_";'
        work = [
            harness.load("tensor/resources/load_and_score.q"),
        ]
        for own in ({}, {"OMP_PROC_BIND": "false"}, {"OMP_PROC_BIND": ""}):
            before, after = (
                subprocess.check_output(
                    [harness.RUNNER],
                    input="\n".join([*lines, report, ""]),
                    env=os.environ | own | {"OMP_NUM_THREADS": str(len(CPUS))},
                    text=True,
                )
                for lines in ([], work)
            )
            self.assertIn("Cpus_allowed", before)
            self.assertEqual(before, after)

    def test_another_programs_choice_of_mkl_interface_changes_nothing(self):
        for layer in ("ILP64", "GNU,ILP64", "LP64"):
            self.script.match("distinct raze .kiln.mm(300 300#2f;300 300#3f)", [1800.0])
            self.script.match('distinct"f"$raze .kiln.mm(300 300#2e;300 300#3e)', [1800.0])
            self.script.close(".kiln.inverse(2 0f;0 4f)", [[0.5, 0.0], [0.0, 0.25]])
            with (
                self.subTest(layer),
                unittest.mock.patch.dict(os.environ, MKL_INTERFACE_LAYER=layer),
            ):
                self.check()


if __name__ == "__main__":
    harness.main()
