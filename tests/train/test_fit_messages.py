"""What `fit` says of things that are allowed but surprising. Warnings go to stderr."""

import subprocess

import harness

MODELS = harness.load("helpers/tables/models.q")
PROFIT = "profit:{[output;target] .kiln.Neg .kiln.mean .kiln.mul(output;target)}"


class Messages(harness.Case):
    def streams(self, *lines):
        command = [harness.RUNNER, self.write_script([MODELS, *lines])]
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True
        )
        return result.stdout, result.stderr

    def warnings(self, *lines):
        return self.streams(*lines)[1].splitlines()

    def test_an_ordinary_fit_warns_of_nothing(self):
        self.assertEqual(self.warnings("fit[regression`sgd,.01;ticks;features];"), [])

    def test_constant_features_are_named_once(self):
        fit = "fit[regression`sgd,.01;update lot:100,venue:`N from ticks;`x`y!(`a`lot`venue;`y)];"
        (warning,) = self.warnings(fit, fit)
        self.assertRegex(warning, r"^fit: warning: .*ignores.*constant.*: `lot`venue$")

    def test_an_own_loss_is_told_of_standardised_targets(self):
        fit = "fit[regression`sgd,.01;ticks;features,option[`loss;profit],{}];"
        (warning,) = self.warnings(PROFIT, fit.format("none"), fit.format("none"))
        self.assertRegex(warning, r"`y standardised.*encode to `raw")
        for encoding in ("raw", "standard"):
            chosen = fit.format(f"option[`encode;enlist[`y]!enlist`{encoding}]")
            self.assertEqual(self.warnings(PROFIT, chosen), [])

    def test_the_last_step_of_a_bidirectional_layer(self):
        def network(*layers):
            first = "(`gru;1;2;`batchfirst`bi!11b)"
            return f".kiln.module .kiln.seq(`sequential;{first};{';'.join(layers)});"

        for layers in (["`laststep"], ["`drop", "`laststep"], ["(`select;1;-1)"]):
            (warning,) = self.warnings(network(*layers))
            self.assertRegex(warning, "bidirectional layer.*laststep with its option bi")
        forwards = "(`gru;4;2;enlist[`batchfirst]!enlist 1b)"
        for layers in (["(`laststep;1;1b)"], [forwards, "`laststep"], ["`flatten"]):
            self.assertEqual(self.warnings(network(*layers)), [])

    def test_short_groups_are_counted(self):
        table = "update sym:(`p`p`q,397#`long)from ticks"
        options = "features,`by`window`quiet!(`sym;3;0b)"
        printed, _ = self.streams(f"fit[regression`sgd,.01;{table};{options}];")
        self.assertIn("2 groups left out for having fewer rows than the window\n", printed)

    def test_times_of_day_are_taken_to_be_of_a_later_day(self):
        options = "features,`time`validate`gap!(`time;day;0D00:01)"
        day = 'day:update"n"$time from ticks'
        (warning,) = self.warnings(day, f"fit[regression`sgd,.01;day;{options}];")
        self.assertRegex(warning, "`time has no date.*later day")


if __name__ == "__main__":
    harness.main()
