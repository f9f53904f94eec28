"""A graph gives what eager training does. test_graphs.py and test_gpu.py choose the device."""

import subprocess

import harness
from oracle import Raw

TOKENS = ".kiln.seq(`sequential;(`embed;5;4);(`batchnorm1d;4);(`linear;4;3);(`logsoftmax;1))"

PRELUDE = harness.load("helpers/graphs.q")


class Graphs(harness.Case):
    device = "cpu"

    def same(self, function):
        """With a graph and without."""
        self.script.do(f"eager:{function}0b")
        self.script.do(f'.check.close["{function}1b";eager]')

    def warnings(self):
        """Runs the checks, and returns the warnings."""
        lines = [
            harness.load("helpers/check.q"),
            f"device:`{self.device}",
            PRELUDE,
            *self.script.lines,
        ]
        result = subprocess.run(
            [harness.RUNNER, self.write_script([*lines, ".check.done[]"])],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertRegex(result.stdout, r"[1-9]\d* passed, 0 failed\n$", result.stderr)
        return result.stderr.splitlines()

    def test_run_with_dropout_clipping_and_a_short_batch(self):
        for rule in ("(`adamw;.01)", "(`adam;.01)", "(`sgd;.01;.9)"):
            for clipping in ("clipnorm", "clipvalue"):
                self.same(f"ran[.kiln.seq layers;{rule};enlist[`{clipping}]!enlist .1]")
        self.assertEqual(self.warnings(), [])

    def test_state_passes_between_batches(self):
        self.script.do("x:96 4 3#1152?1e; y:96 1#96?1e")
        lstm = (
            "(`recur;enlist(`lstm;3;8;2;1b;1b);.kiln.seq(`sequential;(`select;1;-1);(`linear;8;1)))"
        )
        self.same(f"ran[{lstm};(`adamw;.01);enlist[`hidden]!enlist 1b]")
        self.assertEqual(self.warnings(), [])

    def test_fit_with_a_schedule(self):
        self.same("fitted[t;`schedule`warmup`metrics`batchsize!(`cosine;.5;`mae;8)]")
        self.same("fitted[update w:1+a from t;`x`weight`schedule!(`a`b`c;`w;`onecycle)]")
        self.assertEqual(self.warnings(), [])

    def test_fit_stops_where_the_loss_is_not_finite(self):
        # Unscaled, the square of this target is past the largest real.
        self.script.do("bad:update y:1e30e from t where i=41")
        options = "`shuffle`encode!(0b;enlist[`y]!enlist`raw)"
        self.same(f"fitted[bad;{options}]")
        self.script.match('eager[0]like"*not finite in epoch 1*"', True)
        self.assertEqual(self.warnings(), [])

    def test_fit_passes_over_a_batch_whose_classes_weigh_nothing(self):
        self.script.do("criterion:(`ce;0 1e); layers:(-1_layers),enlist(`linear;8;2)")
        self.script.do("classes:update y:(a>.5)&not i within 40 47 from t")
        self.same("fitted[classes;`shuffle`batchsize!(0b;8)]")
        self.script.match("10h=type eager 0", False)
        self.assertEqual(self.warnings(), [])

    def test_classifiers_and_embeddings(self):
        self.script.do(f"x:103?5; y:@[103?3;7 50 51;:;-100]; tokens:{TOKENS}")
        for criterion in ("`ce", "(`ce;1 2 3e)", "`nll"):
            self.script.do(f"criterion:{criterion}")
            self.same("ran[tokens;(`adam;.01);enlist[`metrics]!enlist`loss`accuracy]")
        self.script.do("criterion:`bce; x:103 3#309?1e; y:103 1#103?0 1e")
        self.same("ran[.kiln.seq layers,`sigmoid;(`adam;.01);none]")
        self.assertEqual(self.warnings(), [])

    def test_a_bad_index_stops_training_where_it_would_without_a_graph(self):
        self.script.do(f"criterion:`ce; tokens:{TOKENS}")
        self.script.do("x:103?5; y:103?3")
        for row in (0, 9, 16, 60, 102):
            self.same(f"stopped[@[x;{row};:;5];y]")
            self.script.match(
                "eager 0", Raw('"run: the indices of embed must be from 0 to 4, got 5"')
            )
            self.same(f"stopped[x;@[y;{row};:;-1]]")
            self.script.match("eager 0", Raw('"run: the target must be from 0 to 2, got -1"'))
        self.assertEqual(self.warnings(), [])

    def test_what_cannot_be_captured_runs_eagerly_and_says_so_once(self):
        self.same("ran[.kiln.seq layers;(`rmsprop;.01);none]")
        self.same("ran[.kiln.seq layers;(`lbfgs;.01);none]")
        self.same("ran[.kiln.seq layers;(`adam;.01);enlist[`accumulate]!enlist 2]")
        self.same("fitted[t;`loss`encode!({.kiln.mse(x;y)};enlist[`y]!enlist`standard)]")
        # Without a momentum, it reads its count of batches.
        self.same(
            "ran[.kiln.seq(`sequential;(`batchnorm1d;3;1e-5;0n);(`linear;3;1));(`adam;.01);none]"
        )
        reasons = ["rmsprop has no", "lbfgs has no", "accumulate", "calls q", "reads values back"]
        for warning, reason in zip(self.warnings(), reasons, strict=True):
            self.assertRegex(warning, f"training without a graph: .*{reason}")

    def test_plans(self):
        self.script.do("make[.kiln.seq layers;(`adam;.01)]")
        self.script.do("plan:.kiln.compile[net;`size`device!(3;device)]")
        self.script.match(".kiln.explain[plan]`engine", ["graph"])
        # Each size is warmed up twice, captured, and replayed.
        for rows in 4 * (1, 3, 4, 103):
            self.script.do(f"x:{rows} 3#{3 * rows}?1e")
            self.script.do('.check.close[".kiln.score[plan;x]";.kiln.evaluate(net;x)]')
        self.script.fails(".kiln.compile[net;`size`device!(3;`gpu)]", "*device must be*")
        self.script.fails(".kiln.compile[net;`size`device`weights!(3;device;`int8)]", "*the CPU")
        self.assertEqual(self.warnings(), [])
