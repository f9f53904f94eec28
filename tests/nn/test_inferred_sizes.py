"""Sizes given as 0N, against PyTorch's lazy modules, or its plain ones where it has none."""

import harness
import torch
from torch import nn

SEED = 7


def flat(tensor):
    """A tensor's values as q reals or floats."""
    kind = "f" if tensor.dtype == torch.float64 else "e"
    return f'"{kind}"$(),' + " ".join(map(repr, tensor.double().flatten().tolist()))


def array(tensor):
    return f"({' '.join(map(str, tensor.shape))}#{flat(tensor)})"


# The definition, the option that is inferred and its value, PyTorch's module, the inputs' shapes.
CASES = [
    ("`linear;0N;3", "in", "5", lambda: nn.LazyLinear(3), [(2, 4, 5)]),
    ("`linear;0Ni;3;0b", "in", "5", lambda: nn.LazyLinear(3, bias=False), [(5,)]),
    ("`bilinear;0N;0N;2", "in1`in2", "3 4", lambda: nn.Bilinear(3, 4, 2), [(2, 3), (2, 4)]),
    ("`bilinear;3;0N;2", "in1`in2", "3 4", lambda: nn.Bilinear(3, 4, 2), [(2, 3), (2, 4)]),
    ("`conv1d;0N;4;2;1;0;1;2", "in", "6", lambda: nn.LazyConv1d(4, 2, groups=2), [(2, 6, 5)]),
    ("`conv2d;0N;2;2", "in", "3", lambda: nn.LazyConv2d(2, 2), [(3, 4, 5)]),
    ("`conv3d;0N;2;1", "in", "3", lambda: nn.LazyConv3d(2, 1), [(1, 3, 2, 2, 2)]),
    ("`convtranspose1d;0N;2;2", "in", "3", lambda: nn.LazyConvTranspose1d(2, 2), [(3, 4)]),
    ("`convtranspose2d;0N;2;2", "in", "3", lambda: nn.LazyConvTranspose2d(2, 2), [(1, 3, 2, 2)]),
    ("`convtranspose3d;0N;2;1", "in", "3", lambda: nn.LazyConvTranspose3d(2, 1), [(3, 2, 2, 2)]),
    ("`batchnorm1d;0N", "in", "3", nn.LazyBatchNorm1d, [(4, 3)]),
    ("`batchnorm2d;0N", "in", "3", nn.LazyBatchNorm2d, [(2, 3, 2, 2)]),
    ("`batchnorm3d;0N", "in", "3", nn.LazyBatchNorm3d, [(2, 3, 2, 2, 1)]),
    ("`instancenorm1d;0N", "in", "3", lambda: nn.InstanceNorm1d(3), [(3, 4)]),
    ("`instancenorm2d;0N;1e-5;.1;1b;1b", "in", "3", nn.LazyInstanceNorm2d, [(2, 3, 2, 2)]),
    ("`groupnorm;2;0N", "channels", "6", lambda: nn.GroupNorm(2, 6), [(2, 6, 3)]),
    ("`layernorm;0N", "shape", "enlist 4", lambda: nn.LayerNorm(4), [(2, 3, 4)]),
    ("`layernorm;0N 4", "shape", "3 4", lambda: nn.LayerNorm((3, 4)), [(2, 3, 4)]),
    ("`rnn;0N;2", "in", "3", lambda: nn.RNN(3, 2), [(4, 3)]),
    ("`gru;0N;2;2", "in", "3", lambda: nn.GRU(3, 2, 2), [(4, 2, 3)]),
    ("`lstm;0N;2", "in", "3", lambda: nn.LSTM(3, 2), [(4, 2, 3)]),
]

NET = "k.module k.seq(`sequential;(`linear;0N;4);(`batchnorm1d;0N);`tanh;(`linear;0N;1))"


def lazy_net():
    return nn.Sequential(nn.LazyLinear(4), nn.LazyBatchNorm1d(), nn.Tanh(), nn.LazyLinear(1))


class InferredSizes(harness.Case):
    def setUp(self):
        super().setUp()
        torch.manual_seed(0)
        self.q("flat:{(),(raze/)x}", "x:" + array(x := torch.randn(6, 3)))
        self.x = x

    def q(self, *lines):
        self.script.lines += [line.replace("k.", ".kiln.") for line in lines]

    def expect(self, how, code, expected):
        escaped = code.replace("k.", ".kiln.").replace('"', '\\"')
        self.script.lines.append(f'.check.{how}["{escaped}";{expected}]')

    def expect_tensors(self, module):
        for name, tensor in module.named_parameters():
            self.expect("close", f'flat k.tensor k.parm(m;`$"{name}")', flat(tensor))
        for name, tensor in module.named_buffers():
            if tensor.is_floating_point():
                self.expect("close", f'flat k.tensor k.buffer(m;`$"{name}")', flat(tensor))

    def test_each_kind(self):
        for definition, option, size, make, shapes in CASES:
            inputs = [torch.randn(shape) for shape in shapes]
            torch.manual_seed(SEED)
            module = make()
            output = module(*inputs)
            self.q(f"xs:(),{'enlist' * (len(inputs) == 1)}({';'.join(map(array, inputs))})")
            self.q(f"m:k.module enlist({definition})", "before:k.state m")
            self.expect("match", f"any null k.state[m][`options]`{option}", "1b")
            self.expect("match", "before~k.state k.module before", "1b")
            # Both a copy and a reloaded state are still to be sized.
            self.q("original:m")
            for source in ("k.clone original", "original", "k.module before"):
                self.q(f"m:{source}")
                self.q(f"k.seed {SEED}", "y:k.forward enlist[m],xs")
                is_tuple = isinstance(output, tuple)
                values = "first k.vector y" if is_tuple else "k.tensor y"
                self.expect("close", f"flat {values}", flat(output[0] if is_tuple else output))
                self.expect_tensors(module)
                self.expect("match", f"k.state[m][`options]`{option}", size)
                self.expect("match", "k.state[m]~k.state k.module k.state m", "1b")
        self.check()

    def test_an_earlier_optimizer_trains_it(self):
        module = lazy_net()
        optimizer = torch.optim.SGD(module.parameters(), lr=0.1, momentum=0.9)
        torch.manual_seed(SEED)
        module.eval()(self.x)
        self.q(f"m:{NET}", "o:k.opt(`sgd;m;`lr`momentum!.1 .9)", "k.step o", "k.state o;")
        self.q(f"k.seed {SEED}", "k.evaluate(m;x);")
        for _ in range(2):
            optimizer.zero_grad()
            module.train()(self.x).sin().mean().backward()
            optimizer.step()
            self.q("k.zerograd o", "k.backward k.mean k.Sin k.forward(m;x)", "k.step o")
        self.expect_tensors(module)
        self.check()

    def test_dtype_and_frozen_flag_are_kept(self):
        module = nn.LazyLinear(2).double()
        torch.manual_seed(SEED)
        module(self.x.double())
        self.q("m:k.module enlist(`linear;0N;2)", "k.to(m;`double)", "k.freeze(m;`bias)")
        self.q("m:k.module k.state m", f"k.seed {SEED}", "k.nforward(m;x);")
        self.expect_tensors(module)
        self.expect("match", "{k.gradflag k.parm(m;x)}each`weight`bias", "10b")
        self.check()

    def test_a_failure_leaves_the_whole_tree_unsized(self):
        self.q("m:k.module k.seq(`sequential;(`linear;0N;4);(`batchnorm1d;0N);(`linear;4;1))")
        self.q("before:k.state m", "w:k.parm(m;`0.weight)")
        for bad, message in [
            ("1#x", "*batch of one row*"),
            ("2 5#1", "*linear needs reals*"),
            ("1e", "*linear cannot infer a size: it needs at least 1 dimension*"),
            ("0#0e", "*linear cannot infer a size: it must be from 1 to *, got 0"),
        ]:
            self.expect("fails", f"k.forward(m;{bad})", f'"{message}"')
            self.expect("match", "before~k.state m", "1b")
        self.q("k.forward(m;x);")
        self.expect("match", "k.size w", "4 3")
        self.expect("fails", "k.forward(m;2 5#1e)", '"*linear needs 3 features*"')
        self.check()

    def test_a_graph_from_before_is_not_mixed_up(self):
        self.q("m:k.module enlist(`linear;0N;2)", "b:k.parm(m;`bias)", "old:k.Sum b")
        self.q("k.backward k.Sum b", "k.backward k.Sum k.forward(m;x)")
        self.expect("match", "k.grad b", "6 6e")
        self.check()

    def test_fit_sizes_an_embedding(self):
        torch.manual_seed(SEED)
        # Three symbols and the reserved code.
        module = nn.Sequential(nn.Embedding(4, 2, padding_idx=-1), nn.Flatten(), nn.Linear(2, 1))
        self.q("m:k.module k.seq(`sequential;(`embed;0N;2;-1);`flatten;(`linear;0N;1))")
        self.q("model:k.model(m;k.loss`mse;k.opt(`sgd;m;0f))", f"k.seed {SEED}")
        self.q("k.fit[model;([]s:`a`b`c;y:1 2 3f);`encode`epochs!(enlist[`s]!enlist`index;1)];")
        self.expect_tensors(module)
        self.check()

    def test_a_saved_module_is_still_to_be_sized(self):
        module = lazy_net()
        torch.manual_seed(SEED)
        module(self.x)
        self.q(f"k.save[`:m.safetensors;{NET}];", "m:k.load`:m.safetensors")
        self.q(f"k.seed {SEED}", "k.forward(m;x);")
        self.expect_tensors(module)
        self.check()

    def test_printing(self):
        self.q("m:k.module enlist(`linear;0N;2)")
        self.expect("match", "k.str m", '"torch::nn::Linear(in=0N, out=2, bias=true)"')
        self.q("k.forward(m;x);")
        self.expect("match", "k.str m", '"torch::nn::Linear(in=3, out=2, bias=true)"')
        self.check()

    def test_refusals(self):
        for code, message in [
            ("k.module enlist(`linear;0;2)", "*in must be at least 1, got 0"),
            ("k.module enlist(`linear;2;0N)", "*out must be a long*"),
            ("k.forward(k.module enlist(`embed;0N;2);0 1)", "*embed cannot infer*rows*fit"),
            ("k.forward(k.module enlist(`groupnorm;2;0N);x)", "*groups (2) must divide*(3)"),
            ("k.module enlist(`encoder;(4;2);1;0N 4)", "*part layernorm must be given, got 0N"),
        ]:
            self.expect("fails", code, f'"{message}"')
        self.check()


harness.main()
