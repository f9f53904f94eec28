"""Accumulation and mixed precision on the CPU, against PyTorch."""

import harness
import torch
from oracle import q
from torch import nn
from torch.nn.functional import cross_entropy, mse_loss

WEIGHTS = "{.kiln.tensor .kiln.parm(net;x)}each .kiln.parmnames net"
MLP = "(`sequential;(`linear;3;8);`tanh;(`linear;8;3))"


def mlp():
    return nn.Sequential(nn.Linear(3, 8), nn.Tanh(), nn.Linear(8, 3))


class Steps(harness.Case):
    def start(self, loss, options, x, y, network=MLP, twin=mlp, rate=0.1):
        """Makes the same network and momentum SGD on both sides."""
        self.script.let(x=x, y=y)
        self.script.do(f".kiln.seed 1; net:.kiln.module .kiln.seq{network}")
        self.script.do(f"m:.kiln.model(net;.kiln.loss {loss};.kiln.opt(`sgd;net;{rate};.9))")
        self.script.do(f".kiln.train(m;{q(options)}); .kiln.train(m;x;y)")
        torch.manual_seed(1)
        self.twin = twin()
        self.optimizer = torch.optim.SGD(self.twin.parameters(), rate, 0.9)

    def check_weights(self):
        self.script.close(WEIGHTS, list(self.twin.parameters()))

    def test_accumulating_equals_one_large_batch(self):
        # 23 rows are a step of 4 4 4, and one of 4 4 3; 17 leave a step of 4 1.
        torch.manual_seed(0)
        weight = torch.tensor([1.0, 5, 0.5])
        for rows in (23, 17):
            x, y, classes = torch.randn(rows, 3), torch.randn(rows, 3), torch.randint(3, (rows,))
            ignored = classes.clone()
            ignored[[0, 1, 2, 3, 9, rows - 1]] = -100
            for loss, target, measure in [
                ("`mse", y, mse_loss),
                ("(`mse;`sum)", y, lambda *pair: mse_loss(*pair, reduction="sum")),
                (f"(`ce;{q(weight)})", classes, lambda *pair: cross_entropy(*pair, weight)),
                ("`ce", ignored, cross_entropy),
            ]:
                self.start(loss, {"batchsize": 4, "accumulate": 3, "clipnorm": 0.5}, x, target)
                self.script.do("do[2;.kiln.run m]")
                for inputs, targets in 2 * list(zip(x.split(12), target.split(12), strict=True)):
                    self.optimizer.zero_grad()
                    measure(self.twin(inputs), targets).backward()
                    nn.utils.clip_grad_norm_(self.twin.parameters(), 0.5)
                    self.optimizer.step()
                self.check_weights()
        self.check()

    def test_fit_accumulates_as_it_takes_large_batches(self):
        self.script.do("t:([]a:101?1f;b:101?1f;c:101?1f;w:101?1f;y:101?`p`q`r)")
        self.script.do(
            f"fitted:{{.kiln.seed 1; net::.kiln.module .kiln.seq{MLP}; .kiln.to(net;`double);"
            " m:.kiln.model(net;.kiln.loss`ce;.kiln.opt(`adamw;net;.01));"
            " h:.kiln.fit[m;t;x,`x`y`epochs`schedule`warmup`quiet!(`a`b`c;`y;3;`cosine;1;1b)];"
            f" (h`loss`lr;{WEIGHTS})}}"
        )
        for more in ("", ",enlist[`weight]!enlist`w"):
            self.script.do(f"whole:fitted(enlist[`batchsize]!enlist 24){more}")
            self.script.do(f'.check.close["fitted(`batchsize`accumulate!8 3){more}";whole]')
        self.check()

    def test_autocast(self):
        def convnet():
            layers = [nn.Conv1d(4, 4, 2), nn.BatchNorm1d(4), nn.ReLU(), nn.Flatten()]
            return nn.Sequential(*layers, nn.Linear(8, 3))

        torch.manual_seed(0)
        x, y = torch.randn(16, 4, 3), torch.randn(16, 3)
        convolution = "(`sequential;(`conv1d;4;4;2);(`batchnorm1d;4);`relu;`flatten;(`linear;8;3))"
        for name, dtype in (("bfloat16", torch.bfloat16), ("half", torch.half)):
            for network, twin, inputs in ((MLP, mlp, x[:, 0]), (convolution, convnet, x)):
                # Targets this large overflow half's gradients until the scale has fallen.
                options = {"batchsize": 4, "precision": name, "clipvalue": 2}
                self.start("`mse", options, inputs, 20 * y, network, twin, 0.01)
                self.script.do("do[3;.kiln.run m]")
                scaler = torch.amp.GradScaler("cpu", enabled=name == "half")
                for rows in 3 * torch.arange(16).split(4):
                    self.optimizer.zero_grad()
                    with torch.autocast("cpu", dtype):
                        loss = mse_loss(self.twin(inputs[rows]), 20 * y[rows])
                    scaler.scale(loss).backward()
                    scaler.unscale_(self.optimizer)
                    nn.utils.clip_grad_value_(self.twin.parameters(), 2)
                    scaler.step(self.optimizer)
                    scaler.update()
                self.assertTrue(name != "half" or 2**7 < scaler.get_scale() < 2**16)
                self.check_weights()
                # Autocast is off again, also after an error.
                self.script.fails(".kiln.run(m;16 7#1e;y)", "run: *")
                self.script.close(".kiln.evaluate(net;x)", self.twin.eval()(inputs))
        self.check()

    def test_every_sort_of_layer_trains_in_bfloat16(self):
        last = ".kiln.seq(`sequential;(`select;1;-1);(`linear;8;1))"
        first = ".kiln.seq(`sequential;(`linear;3;8))"
        networks = [
            f"(`recur;{first};enlist(`{cell};`in`hidden`batchfirst!(8;8;1b));{last})"
            for cell in ("lstm", "gru", "rnn")
        ] + [
            f".kiln.seq(`sequential;(`linear;3;8);{middle};(`select;1;-1);(`linear;8;1))"
            for middle in (
                "(`selfattention;8;2;0f;1b)",
                "(`encoderlayer;8;2;16;0f)",
                "(`layernorm;8)",
                "(`groupnorm;1;5)",
                "(`instancenorm1d;5)",
                "`prelu",
                "(`conv1d;5;5;1)",
            )
        ]
        self.script.let(x=torch.randn(8, 5, 3), y=torch.randn(8, 1))
        self.script.do(
            "losses:{[definition;precision] .kiln.seed 1; net:.kiln.module definition;"
            " m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.01));"
            " .kiln.train(m;`precision;precision); (.kiln.run(m;x;y);.kiln.run(m;x;y))}"
        )
        for network in networks:
            gap = f"max abs -1+losses[{network};`bfloat16]%losses[{network};`float]"
            self.script.match(f"{{(x>0)&x<.03}}{gap}", True)
        # On many processors, oneDNN has an LSTM for neither of the narrow types.
        gap = f"max abs -1+losses[{networks[0]};`half]%losses[{networks[0]};`float]"
        self.script.match(f"{{(x>0)&x<.03}}{gap}", True)
        self.check()

    def test_options(self):
        self.start("`mse", {"batchsize": 4}, torch.ones(8, 3), torch.ones(8, 3))
        self.script.match("any`precision`accumulate`graph in key .kiln.train m", False)
        chosen = {"precision": "tf32", "accumulate": 2, "graph": True}
        self.script.do(f".kiln.train(m;{q(chosen)}); .kiln.save[`:m;m]")
        self.script.match("-3#.kiln.train .kiln.load`:m", chosen)
        self.script.fails(".kiln.train(m;`precision;`double)", "*precision*")
        self.script.fails(".kiln.train(m;`accumulate;0)", "*accumulate*at least 1*")
        self.script.fails(".kiln.test(m;`accumulate;2)", "*accumulate*")
        self.script.do("m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`lbfgs;net))")
        self.script.fails(".kiln.train(m;`accumulate;2); .kiln.run(m;x;y)", "*lbfgs*accumulate")
        self.check()

    def test_bfloat16_is_a_dtype(self):
        values = torch.tensor([1.001, -3.14159, 1e30, float("nan"), float("inf")])
        self.script.do(f"t:.kiln.tensor({q(values)};`bfloat16); .kiln.save[`:t;t]")
        self.script.match(".kiln.tensor t", values.bfloat16())
        self.script.match(".kiln.tensor .kiln.mul(t;t)", values.bfloat16() ** 2)
        self.script.match(".kiln.dtype .kiln.load`:t", "bfloat16")
        self.script.match(".kiln.to(t;`long); .kiln.tensor[t]~1 -3 0W 0N 0W", True)
        self.check()


harness.main()
