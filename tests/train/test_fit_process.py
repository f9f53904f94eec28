"""`fit` as a process: resuming after a kill, Ctrl-C, what it prints, and TensorBoard."""

import os
import pty
import re
import signal
import subprocess
import unittest

import harness

TABLE = harness.load("train/fit_process/table.q")
SET_UP = [TABLE, harness.load("train/fit_process/model.q")]
STATE = (
    "(delete seconds from .kiln.history m;.kiln.predict[m;t];.kiln.state[m]`module;"
    ".kiln.state[m][`optimizer;`parms]`buffers)"
)


class FitProcess(harness.Case):
    def start(self, *lines, **streams):
        command = [harness.RUNNER, self.write_script([*SET_UP, *lines])]
        return self.enterContext(
            subprocess.Popen(command, cwd=self.folder, stdin=subprocess.DEVNULL, **streams)
        )

    def test_resuming_ends_bit_for_bit(self):
        for data, schedule in (("t", "onecycle"), ("({[k] 50#(50*k)_t};til 4)", "plateau")):
            extra = f"`epochs`schedule`period`patience`quiet!(12;`{schedule};1;6;1b)"
            fit = f".kiln.fit[m;{data};options,({extra}),more];"
            self.run_q(*SET_UP, "more:()!()", fit, f"`:unbroken set -8!{STATE}")
            resumed = f"more:`checkpoint`resume!(`:{schedule}.safetensors;1b)"
            for epoch in (3, 6):
                kill = f'more[`callback]:{{if[{epoch}=x`epoch;system"kill -9 ",string .z.i]}}'
                self.assertEqual(self.start(resumed, kill, fit).wait(), -signal.SIGKILL)
            self.script.lines += SET_UP
            for line in (
                resumed,
                "more[`callback]:{earliest::earliest&x`epoch}; earliest:0W",
                fit,
            ):
                self.script.do(line)
            self.script.match("earliest", 6)
            self.script.match(f"(-8!{STATE})~get`:unbroken", True)
            self.script.do(f"m:.kiln.load`:{schedule}.safetensors")
            self.script.match(f"(-8!{STATE})~get`:unbroken", True)
            self.check()

    def test_a_loaded_model_resumes_with_its_options(self):
        extra = "options,`epochs`schedule`quiet`callback!(6;`cosine;1b;stop)"
        self.run_q(*SET_UP, "stop:{}", f".kiln.fit[m;t;{extra}];", f"`:unbroken set -8!{STATE}")
        stop = "stop:{if[2=x`epoch;:`stop]}"
        self.run_q(*SET_UP, stop, f".kiln.fit[m;t;{extra}];", ".kiln.save[`:half;m]")
        self.script.lines.append(TABLE)
        self.script.do("m:.kiln.load`:half; .kiln.fit[m;t;`resume`quiet!11b]")
        self.script.match(f"(-8!{STATE})~get`:unbroken", True)
        self.check()

    def test_ctrl_c_leaves_the_model_usable_and_the_handler_as_it_was(self):
        process = self.start(
            harness.load("train/fit_process/interrupted.q"),
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(process.kill)
        next(line for line in process.stdout if "valloss" in line)
        process.send_signal(signal.SIGINT)
        message = next(line for line in process.stdout if "valloss" not in line)
        self.assertIn("fit: interrupted", message)
        self.assertEqual(process.stdout.readline(), "usable: 1\n")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(30), -signal.SIGINT)

    def test_plain_lines_a_bar_or_nothing(self):
        fit = ".kiln.fit[m;update y:0n from t where i=50;options,`epochs`quiet!(2;{})];"
        self.assertEqual(self.run_q(*SET_UP, fit.format("1b")), "")
        lines = self.run_q(*SET_UP, fit.format("0b")).split("\n")
        self.assertEqual(lines[0], "a s -> y, as 3 x 4 inputs")
        self.assertEqual(lines[1], "1 row skipped for a null or new target")
        for epoch, line in enumerate(lines[2:4], 1):
            self.assertRegex(line, rf"^epoch {epoch}/2 +loss .* mae .* valloss .* valmae ")

        reader, writer = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.start(fit.format("0b"), stdout=writer).wait(), 0)
        shown = os.read(reader, 1 << 16).decode()
        self.assertTrue(re.search(r"epoch 1/2 +\[#+\.+\] +20%", shown), shown)

    @unittest.skipUnless(harness.WRITES_LOGS, "built without libcrc32c")
    def test_tensorboard_reads_the_log(self):
        reading = harness.peer("tensorboard.backend.event_processing.event_accumulator")
        fit = "h:.kiln.fit[m;t;options,`epochs`quiet`tensorboard!(3;1b;`:logs/first)]"
        printed = self.run_q(*SET_UP, fit, "-1 string h`valmae;")
        log = reading.EventAccumulator(str(self.folder / "logs/first")).Reload()
        self.assertCountEqual(log.Tags()["scalars"], ["loss", "mae", "valloss", "valmae", "lr"])
        self.assertEqual([event.step for event in log.Scalars("valmae")], [1, 2, 3])
        for event, figure in zip(log.Scalars("valmae"), printed.split(), strict=True):
            self.assertAlmostEqual(event.value, float(figure), 5)


if __name__ == "__main__":
    harness.main()
