"""Checkpoints across processes, and in Python."""

import harness
import torch
from torch import nn

safetensors = harness.peer("safetensors.torch")

OPTIMIZERS = {
    "adagrad": "",
    "adam": ";`amsgrad,1b",
    "adamw": "",
    "lamb": "",
    "lbfgs": ";`iter`lr!(3;.1)",
    "rmsprop": ";`momentum`centered!(.5;1b)",
    "sgd": ";.05;.9",
}


class Checkpoints(harness.Case):
    def weights(self, name):
        return safetensors.load_file(self.folder / name)

    def test_training_goes_on_in_a_new_process(self):
        data = [
            'x:24 3#"e"$sin til 72; y:24 1#"e"$cos til 24;',
            "epochs:{[m] do[2;.kiln.run(m;x;y)]; m}",
        ]
        start = [
            "net:{.kiln.module .kiln.seq"
            "(`sequential;(`linear;3;5);(`batchnorm1d;5);`tanh;(`drop;.2);(`linear;5;1))}"
        ]
        resume = []
        for name, options in OPTIMIZERS.items():
            start += [
                f"n:net[]; m:.kiln.model(n;.kiln.loss`mse;.kiln.opt(`{name};n{options}));",
                ".kiln.train(m;`batchsize`shuffle!(8;1b));",
                f".kiln.save[`:{name}.half;epochs m]; .kiln.save[`:{name}.whole;epochs m];",
            ]
            resume.append(
                f".kiln.save[`:{name}.resumed;epochs .kiln.load(`:{name}.half;(`random;1b))];"
            )
        self.run_q(*data, *start)
        self.run_q(*data, *resume)
        for name in OPTIMIZERS:
            with self.subTest(name):
                half, whole = self.weights(f"{name}.half"), self.weights(f"{name}.whole")
                self.assertTrue(whole["0.weight"].isfinite().all())
                self.assertFalse(torch.equal(half["0.weight"], whole["0.weight"]))
                self.assertEqual(
                    (self.folder / f"{name}.resumed").read_bytes(),
                    (self.folder / f"{name}.whole").read_bytes(),
                )

    def test_weights_give_the_same_outputs_in_pytorch(self):
        shared = nn.Linear(3, 3)
        networks = [
            (
                ".kiln.seq(`sequential;(`conv1d;2;4;3);(`batchnorm1d;4);`relu;`flatten;"
                "(`linear;4;2))",
                nn.Sequential(
                    nn.Conv1d(2, 4, 3), nn.BatchNorm1d(4), nn.ReLU(), nn.Flatten(), nn.Linear(4, 2)
                ),
            ),
            ("(`sequential;shared;`tanh;shared)", nn.Sequential(shared, nn.Tanh(), shared)),
            ("enlist(`lstm;3;4;2)", nn.LSTM(3, 4, 2)),
            (
                "enlist(`encoder;(3;1;8);2)",
                nn.TransformerEncoder(
                    nn.TransformerEncoderLayer(3, 1, 8), 2, enable_nested_tensor=False
                ),
            ),
        ]
        x = torch.randn(5, 2, 3)
        self.script.let(x=x)
        self.script.do("shared:.kiln.module enlist(`linear;3;3)")
        for i, (definition, _) in enumerate(networks):
            self.script.do(f"m:.kiln.module {definition}; .kiln.forward(m;x); .kiln.save[`:m{i};m]")
            self.script.do(f".kiln.save[`:y{i};.kiln.eforward(m;x)]")
        self.run_q(*self.script.lines)
        for i, (definition, network) in enumerate(networks):
            with self.subTest(definition):
                network.load_state_dict(self.weights(f"m{i}"), strict=True)
                expected, saved = network.eval()(x), self.weights(f"y{i}")
                if isinstance(expected, tuple):
                    torch.testing.assert_close(saved["0"], expected[0])
                else:
                    torch.testing.assert_close(saved["tensor"], expected)

    def test_a_model_keeps_the_rest_under_one_prefix(self):
        self.run_q(
            "n:.kiln.module enlist(`linear;2;2);",
            "m:.kiln.model(n;.kiln.loss(`ce;1 2e);.kiln.opt(`adam;n));",
            ".kiln.run(m;(1 2e;3 4e);0 1); .kiln.save[`:m;m];",
        )
        names = set(self.weights("m"))
        public = {name for name in names if not name.startswith("__kiln__.")}
        self.assertEqual(public, {"weight", "bias"})
        self.assertIn("__kiln__.loss.weight", names)

    def test_every_dtype_goes_both_ways(self):
        dtypes = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
        dtypes += [torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.complex64]
        tensors = {f"t{i}": torch.arange(3).to(dtype) for i, dtype in enumerate(dtypes)}
        tensors |= {"scalar": torch.tensor(2.5), "empty": torch.zeros(2, 0)}
        safetensors.save_file(tensors, self.folder / "theirs", metadata={"by": "python"})
        self.script.match(".kiln.class d:.kiln.load`:theirs", "dictionary")
        self.script.match(".kiln.dict(d;`t7)", torch.tensor([0.0, 1, 2]))
        self.script.fails(".kiln.load(`:theirs;(`random;1b))", "*theirs*has no random state")
        self.script.do(".kiln.save[`:ours;d]")
        self.check()
        torch.testing.assert_close(self.weights("ours"), tensors, rtol=0, atol=0)


harness.main()
