"""A plan gives what its module gives, for seeded random networks of odd sizes."""

import os
import random

import harness
from plan_case import PlanCase

ACTIVATIONS = [
    *("relu", "relu6", "selu", "gelu", "silu", "mish", "sigmoid", "tanh", "softsign"),
    *("logsigmoid", "tanhshrink", "rrelu", "prelu"),
    *("elu;.7", "celu;1.3", "leakyrelu;.2", "hardtanh;-.3;.8", "softplus;2.;3.", "softshrink;.2"),
    *("identity", "drop;.5"),
]


def node(definition, *children):
    return f"({definition};{';'.join(children)})" if children else f"enlist {definition}"


def layer(text):
    return node(f"(`{text})")


def sequence(*children):
    return node("`sequential", *children)


def named(**options):
    values = [str(value) for value in options.values()]
    return f"(`{'`'.join(options)})!({';'.join(values)})"


class Networks:
    """Each method gives a tree and the size of one input."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def width(self):
        return self.random.choice([2, 3, 5, 7, 16, 17, 31, 33, 48, 65, 100, 131])

    def activation(self):
        return layer(self.random.choice(ACTIVATIONS))

    def maybe(self, *layers):
        return layers if self.random.random() < 0.5 else ()

    def dense(self):
        size = width = self.width()
        layers = []
        for _ in range(self.random.randint(1, 4)):
            layers += [layer(f"linear;0N;{(width := self.width())};{self.random.randint(0, 1)}b")]
            layers += self.maybe(layer("batchnorm1d;0N"))
            layers += [self.random.choice([self.activation(), layer("relu")])]
            layers += self.maybe(layer(self.random.choice(["batchnorm1d;0N", f"prelu;{width}"])))
            if width > 3:
                layers += self.maybe(layer("layernorm;0N"))
            inner = sequence(layer("linear;0N;37"), self.activation(), layer(f"linear;0N;{width}"))
            second = self.maybe(sequence(layer(f"linear;0N;{width}")))
            layers += self.maybe(node("`residual", inner, *second, *self.maybe(self.activation())))
        layers += self.maybe(layer("linear;0N;6"), layer("glu"))
        layers += [layer(f"linear;0N;{self.random.choice([1, 2, 3, 19])}")]
        layers += self.maybe(layer(self.random.choice(["softmax;1", "logsoftmax;-1", "softmin;1"])))
        return sequence(*layers), [size]

    def convolution(self, rank):
        choose, groups = self.random.choice, self.random.choice([1, 1, 2, 3])
        size = [groups * choose([1, 3, 6]), *(choose([13, 16, 19]) for _ in range(rank))]
        layers = []
        for _ in range(2):
            pad = choose([0, 1, 2, "`same"])
            options = named(
                stride=1 if pad == "`same" or layers else choose([1, 2]),
                pad=pad,
                dilate=1 if layers else choose([1, 2]),
                groups=groups,
                padmode="`" + choose(["zeros", "zeros", "reflect", "replicate", "circular"]),
            )
            kernel = " ".join(str(choose([1, 2, 3])) for _ in range(rank))
            layers += [
                layer(f"conv{rank}d;0N;{(width := groups * choose([1, 5, 17]))};{kernel};{options}")
            ]
            layers += [*self.maybe(layer(f"batchnorm{rank}d;0N")), self.activation()]
        same = layer(f"conv{rank}d;0N;{width};3;{named(pad=1, groups=groups)}")
        layers += self.maybe(node("`residual", sequence(same), layer("relu")))
        layers += self.maybe(layer(f"pad{rank}d;{'2 0' if rank == 1 else '1 0 2 1'}"))
        ceiling, counts = choose(["0b", "1b"]), choose(["0b", "1b"])
        pools = [
            f"maxpool{rank}d;2;{named(stride=2, pad=1, ceiling=ceiling)}",
            f"avgpool{rank}d;3;{named(stride=2, pad=1, ceiling=ceiling, countpad=counts)}",
            f"adaptavg{rank}d;{choose([1, 2])}",
            f"adaptmax{rank}d;{choose([1, 2])}",
        ]
        layers += [layer(choose(pools)), *self.maybe(layer("flatten"), layer("linear;0N;3"))]
        return sequence(*layers), size

    def recurrent(self):
        choose = self.random.choice
        first = choose("01")
        options = named(
            layers=choose([1, 2]),
            bi=choose("001") + "b",
            bias=choose("01") + "b",
            batchfirst=first + "b",
        )
        core = [layer(f"{choose(['lstm', 'gru', 'rnn'])};0N;{self.width()};{options}")]
        if first == "0":
            core = [layer("transpose;0;1"), *core, layer("transpose;0;1")]
        last = self.maybe(layer(f"select;1;{choose([-1, 0])}"))
        return sequence(*core, *last, layer("linear;0N;2")), [choose([1, 5, 18]), self.width()]

    def attention(self):
        choose = self.random.choice
        heads = choose([1, 2, 3])
        width = heads * choose([4, 7, 16])
        block = node(
            "`residual", sequence(layer(f"selfattention;{width};{heads};0.;{choose('01')}b"))
        )
        stack = layer(f"encoder;({width};{heads};41;.1;`{choose(['relu', 'gelu'])});2")
        turn = layer("transpose;0;1")
        layers = choose([[block, layer("layernorm;0N")], [turn, stack, turn]])
        return sequence(layer(f"linear;0N;{width}"), *layers), [choose([1, 6, 17, 33]), 5]

    def conv1d(self):
        return self.convolution(1)

    def conv2d(self):
        return self.convolution(2)


class Plans(PlanCase):
    def add(self, tree, size, options="()!()", tolerance=1e-4, lowered=True, inputs=None):
        size = " ".join(map(str, size))
        self.script.do(f"x:{inputs or f'inputs[{size};87]'}; net:.kiln.module {tree}")
        self.script.do(".kiln.evaluate(net;x); stir net")
        self.script.match(f"agrees[net;x;{size};{options};{tolerance}] / {tree}", True)
        self.script.match(f"`aten in engines[net;{size}] / {tree}", not lowered)

    def test_random_networks(self):
        networks = Networks(int(os.environ.get("KILN_SEED", 1)))
        for kind in ("dense", "dense", "conv1d", "conv2d", "recurrent", "attention"):
            for _ in range(12):
                self.add(*getattr(networks, kind)())
        self.check_on(*self.capabilities())

    def test_each_activation_over_a_wide_range(self):
        wide = '"e"$87 19#-100 100 -20 20 0 1e-6,-6+12*(til 997)%996'
        for name in (
            *ACTIVATIONS,
            "hardshrink;.3",
            "threshold;.1;-2.",
            "softmax;1",
            "logsoftmax;1",
        ):
            self.add(sequence(layer(name)), [19], tolerance=2e-6, inputs=wide)
        self.check_on(*self.capabilities())

    def test_kilns_own_layers(self):
        for size in ([5], [3, 33], [2, 100]):
            self.add(sequence(layer("rmsnorm;0N")), size)
        self.add(sequence(layer("rmsnorm;3 19;.1;0b")), [3, 19])
        self.add(sequence(layer("transpose;1;2"), layer("rmsnorm;0N 0N")), [3, 19])
        for options in ("1", "3", "2;4", "4;5;2;0b"):
            convolve = layer(f"causalconv1d;0N;6;{options}")
            self.add(sequence(convolve, layer("relu"), convolve), [4, 9])
            self.add(sequence(convolve, layer("laststep;-1")), [4, 1])
        self.add(sequence(layer("laststep"), layer("linear;0N;2")), [7, 5])
        both_ways = layer(f"lstm;5;17;{named(bi='1b', batchfirst='1b')}")
        for steps in (1, 7):
            self.add(sequence(both_ways, layer("laststep;1;1b"), layer("linear;0N;2")), [steps, 5])
        turn = layer("transpose;0;1")
        for first in ("0b", "1b"):
            for norm in ("0b", "1b"):
                stack = layer(f"encoder;(8;2;11);2;{named(batchfirst=first, normfirst=norm)}")
                middle = [stack] if first == "1b" else [turn, stack, turn]
                self.add(sequence(layer("linear;0N;8"), *middle), [6, 5])
        self.check_on(*self.capabilities())

    def test_embeddings(self):
        tail = layer("flatten"), layer("linear;0N;3")
        self.add(sequence(layer("embed;11;7"), *tail), [5], inputs="87 5#435?11")
        self.add(sequence(layer("embedseq;11;7;9"), *tail), [5], inputs="87 5#435?11")
        self.script.do("plan:.kiln.compile[net;`size,5]")
        self.script.fails(
            ".kiln.score[plan;0 1 2 3 11]", "score: embed has 11 rows, and got the index 11"
        )
        self.script.fails(".kiln.score[plan;0 1 2 3 0N]", "score: an index is null*")
        self.script.fails(".kiln.score[plan;5#1f]", "score: an input must be 5 longs*")
        self.check_on(*self.capabilities())

    def test_layers_that_are_made_of_other_operators(self):
        linear = layer("linear;0N;12")
        overwrites = node("`residual", sequence(layer("relu;1b"), linear))
        # The layer that works in place is in the branch of a branch.
        inner = node("`residual", sequence(linear), sequence(layer("relu;1b")))
        merges_batch = sequence(layer("reshape;-1 4"), layer("linear;4;4"), layer("reshape;-1 12"))
        middles = [layer("groupnorm;3;12"), layer("normalize"), overwrites, merges_batch]
        for middle in (*middles, node("`residual", sequence(inner))):
            self.add(sequence(linear, middle, layer("tanh"), linear), [7])
        self.add(
            sequence(layer("convtranspose1d;2;3;2"), layer("relu"), layer("conv1d;3;5;2")), [2, 6]
        )
        self.add(sequence(layer("conv3d;2;5;2"), layer("maxpool3d;2")), [2, 3, 5, 4])
        self.add(
            sequence(layer("instancenorm1d;3"), layer("pad1d;1 2"), layer("maxpool1d;2")), [3, 7]
        )
        self.check_on(*self.capabilities())

    def test_other_modules_run_through_aten(self):
        linear = layer("linear;0N;12")
        resampled = layer(f"interpolate;{named(size=9, mode='`linear')}")
        self.add(sequence(linear, resampled, layer("tanh"), linear), [3, 7], lowered=False)
        self.script.match("`aten=first engines[net;3 7]", False)
        self.check_on(self.capabilities()[-1])

    def test_narrow_weights(self):
        """Against a module whose weights have been rounded in q, so the tolerance stays tight."""
        rounded = {
            "int8": "{.kiln.dequantize .kiln.quantize(x;`int8;0)}",
            "bfloat16": '{w:"f"$.kiln.tensor x; unit:2 xexp -7+floor 2 xlog abs w;'
            ' "e"$unit*floor .5+w%unit}',
        }
        tree = sequence(layer("linear;45;131"), layer("relu"), layer("linear;131;33"))
        for weights, rounding in rounded.items():
            self.script.do(f"x:inputs[45;87]; net:.kiln.module {tree}")
            self.script.do(f"plan:.kiln.compile[net;`size`weights!(45;`{weights})]")
            self.script.match("close[1e-5;.kiln.score[plan;x];.kiln.evaluate(net;x)]", False)
            for name in ("0.weight", "2.weight"):
                self.script.do(
                    f".kiln.parm(net;`{name};{rounding}[.kiln.detach .kiln.parm(net;`{name})])"
                )
            self.script.match("close[1e-4;.kiln.score[plan;x];.kiln.evaluate(net;x)]", True)
            self.script.match("close[1e-4;.kiln.score[plan]each x;.kiln.evaluate(net;x)]", True)
        self.check_on(*self.capabilities())

    def test_narrow_arithmetic(self):
        """A layer against its rounded weights and rows, and a stream against its floats."""
        rounded = {
            "int8": '{unit:(max abs x:"f"$x)%127; unit*floor .5+x%unit}',
            "bfloat16": '{unit:2 xexp -7+floor 2 xlog abs x:"f"$x; unit*floor .5+x%unit}',
        }
        script = self.script
        stream = sequence(layer("lstm;20;24;2;1b;1b"), layer("flatten"), layer("linear;0N;50"))
        for kind, rounding in rounded.items():
            script.do(f"x:inputs[45;23]; net:.kiln.module {sequence(layer('linear;45;131;0b'))}")
            # Halfway between two steps, rounding in reals and in floats might differ.
            script.do(f'round:{rounding}; nudged:{{"e"$(.8*x)+.2*round each x}}; x:nudged x')
            script.do(".kiln.parm(net;`0.weight;w:nudged .kiln.tensor .kiln.parm(net;`0.weight))")
            script.do(f"plan:.kiln.compile[net;`size`arithmetic!(45;`{kind})]")
            script.do("expected:(round each x)mmu flip round each w")
            script.match("close[1e-5;.kiln.score[plan;x];expected]", True)
            script.match("close[1e-5;.kiln.score[plan]each x;expected]", True)
            script.match("close[1e-4;expected;.kiln.evaluate(net;x)]", False)
            script.match("all null .kiln.score[plan;@[x 0;3;:;0Ne]]", True)
            script.match(
                f"count .kiln.explain .kiln.compile[net;`size`weights`arithmetic!45,2#`{kind}]", 1
            )

            script.do(f"x:inputs[20;40]; net:.kiln.module {stream}")
            script.do("expected:.kiln.evaluate(net;x til[29]+\\:til 12)")
            script.do(f"plan:.kiln.compile[net;`size`window`arithmetic!(20;12;`{kind})]")
            script.do("scores:11_.kiln.score[plan]each x; .kiln.forget plan")
            script.match("close[;scores;expected]each 1e-2 1e-5", [True, False])
            script.match("scores~11_{.kiln.prepare plan;.kiln.score[plan;x]}each x", True)
        script.fails(
            ".kiln.compile[net;`size`weights`arithmetic!(12 20;`int8;`bfloat16)]",
            "compile: arithmetic in bfloat16 keeps its weights in that type, and not in int8",
        )
        self.check_on(*self.capabilities())


if __name__ == "__main__":
    harness.main()
