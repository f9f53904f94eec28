"""Networks written as q functions compile to plans that agree with them, and run no libtorch."""

import math
import os
import random

import harness
from plan_case import PlanCase

HELPERS = harness.load("helpers/tracing.q")

# Each is a function of x, which is batch x 4 x 6.
EXPRESSIONS = [
    *(f"op(`{name};x)" for name in ("abs", "neg", "exp", "expm1", "erf", "sin", "cos", "floor")),
    *(f"op(`{name};x)" for name in ("ceil", "round", "sign", "square", "reciprocal", "tril")),
    *(f"op(`{name};x)" for name in ("hardsigmoid", "hardswish")),
    *(f"op(`{name};op(`abs;x))" for name in ("sqrt", "rsqrt", "log", "log1p", "log2", "log10")),
    *(f"op(`pow;op(`abs;x);{power})" for power in (2, 3, 0.5, -0.5, -1, 1.7)),
    *(f"op(`{name};x;row)" for name in ("sub", "rsub", "div", "maximum", "minimum")),
    *(f"op(`where;op(`{name};x;row);x;column)" for name in ("lt", "le", "gt", "ge", "eq", "ne")),
    *(f"op(`{name};x;{dim})" for name in ("sum", "mean", "amax", "amin") for dim in (1, 2, "1 2")),
    *(f"op(`{name};x;{dim})" for name in ("logsumexp", "cumsum", "softmax") for dim in (1, 2)),
    *(f"op(`{name}.correction;x;1)" for name in ("var", "std")),
    *(f"op(`linalg_vector_norm;x;{order};1)" for order in (1, 2, "0w")),
    "op(`gelu;x;enlist[`approximate]!enlist`tanh)",
    "op(`add;x;op(`flip;x;1);enlist[`alpha]!enlist 3)",
    "op(`clamp;x;-.5;::)",
    "op(`lerp;x;row;.3)",
    "op(`masked_fill;x;op(`logical_not;op(`gt;x;0));-2.)",
    "op(`nan_to_num;op(`log;x))",
    "op(`mul;x;op(`any;op(`gt;x;1);2;1b))",
    "op(`roll;x;2;2)",
    "op(`repeat;x;1 2 3)",
    "op(`unfold;x;2;3;2)",
    "op(`pad;x;1 2;`reflect)",
    "op(`pad;x;1 2 0 1;`constant;1.5)",
    "op(`stack;(x;op(`tanh;x));2)",
    "op(`index_select;x;2;5 0 0)",
    "op(`matmul;x;op(`mT;x))",
    "op(`matmul;square;x)",
    "op(`matmul;x;row)",
    'op(`einsum;"bij,bik->bjk";(x;op(`relu;x)))',
    # ATen gives zeros for a row whose scores are all null, so only the values may have one.
    "op(`scaled_dot_product_attention;y;y:op(`nan_to_num;x);x;enlist[`is_causal]!enlist 1b)",
    "op(`scaled_dot_product_attention;x;x;x;op(`gt;op(`slice;x;2;0;4);.5))",
    "op(`instance_norm;x;::;::;::;::;1b;0.;1e-5;0b)",
    "op(`group_norm;x;2)",
    "op(`conv_transpose1d;x;kernel;::;2;1)",
    # A write to a view is seen through the tensor that it is a view of.
    "{op(`mul_;op(`select;x;1;2);3); op(`zero_;op(`select;x;2;0)); x}op(`clone;x)",
    "{op(`copy_;op(`slice;y;2;1;4);op(`slice;x;2;0;3)); y}[x;op(`ones_like;x)]",
]


class RandomGraph:
    """The text of a function of batch x time x features, with branches that part and meet."""

    def __init__(self, generator, steps, width):
        self.random = generator
        self.weights = []
        self.lines = []
        self.values = [("x", steps, width)]
        for _ in range(generator.randint(3, 9)):
            kinds = (self.pointwise, self.linear, self.convolve, self.pool, self.join, self.along)
            generator.choice(kinds)(*generator.choice(self.values[-3:]))
        last = self.values[-1][0]
        endings = [f"op(`select;{last};1;-1)", f"op(`mean;{last};1)", f"op(`flatten;{last};1)"]
        self.code = "{[m;x] " + "; ".join([*self.lines, generator.choice(endings)]) + "}"

    def add(self, code, steps, width):
        self.lines.append(f"v{len(self.values)}:{code}")
        self.values.append((f"v{len(self.values)}", steps, width))

    def weight(self, *sizes):
        name, scale = f"w{len(self.weights)}", 1 / math.sqrt(math.prod(sizes[1:]))
        self.weights.append(f"{name}:.kiln.mul(randn {' '.join(map(str, sizes))};{scale})")
        return name

    def pointwise(self, x, steps, width):
        choices = [
            *(f"op(`{name};{x})" for name in ("relu", "tanh", "silu", "gelu", "abs")),
            f"op(`mul;{x};op(`sigmoid;{x}))",
            f"op(`add;{x};{self.weight(self.random.choice([1, steps]), width)})",
            f"op(`mul;{x};{self.weight(1, self.random.choice([1, width]))})",
            f"op(`flip;{x};{self.random.choice([1, 2])})",
        ]
        self.add(self.random.choice(choices), steps, width)

    def linear(self, x, steps, width):
        size = self.random.choice([1, 3, 16, 19, 40])
        if self.random.random() < 0.75:
            self.add(f"op(`linear;{x};{self.weight(size, width)})", steps, size)
        else:
            self.add(f"op(`matmul;{self.weight(size, steps)};{x})", size, width)

    def convolve(self, x, steps, width):
        taps, dilation, stride = (
            self.random.choice(each) for each in ([1, 2, 3], [1, 2], [1, 1, 2])
        )
        span = dilation * (taps - 1)
        before = span if span >= steps or self.random.random() < 0.3 else 0
        groups = self.random.choice([1, 1, width])
        size = groups * self.random.choice([1, 5])
        padded = f"op(`pad;op(`mT;{x});{before} 0)"
        weight = self.weight(size, width // groups, taps)
        code = f"op(`mT;op(`conv1d;{padded};{weight};::;{stride};0;{dilation};{groups}))"
        self.add(code, (steps + before - span - 1) // stride + 1, size)

    def pool(self, x, steps, width):
        name, taps = self.random.choice(["max_pool1d", "avg_pool1d"]), min(steps, 3)
        self.add(f"op(`mT;op(`{name};op(`mT;{x});{taps};1))", steps - taps + 1, width)

    def join(self, x, steps, width):
        other, other_steps, other_width = self.random.choice(self.values)
        shared = min(steps, other_steps)
        start = self.random.choice([0, other_steps - shared])
        left = f"op(`narrow;{x};1;{steps - shared};{shared})"
        right = f"op(`narrow;{other};1;{start};{shared})"
        if width == other_width:
            self.add(
                f"op(`{self.random.choice(['add', 'mul', 'sub'])};{left};{right})", shared, width
            )
        else:
            self.add(f"op(`cat;({left};{right});2)", shared, width + other_width)

    def along(self, x, steps, width):
        dim = self.random.choice([1, 2])
        choices = [
            f"op(`softmax;{x};{dim})",
            f"op(`sub;{x};op(`mean;{x};{dim};1b))",
            f"op(`layer_norm;{x};{width};::;::;.1)",
            f"op(`scaled_dot_product_attention;{x};{x};{x})",
        ]
        self.add(self.random.choice(choices), steps, width)


class Tracing(PlanCase):
    def setUp(self):
        super().setUp()
        self.script.lines.append(HELPERS)

    def add_function(self, code, size):
        self.script.do(f"forward:{code}")
        self.script.do(f"net:traced[]; x:inputs[{size};23]")
        self.script.match(f"agrees[net;x;{size};tracing;1e-4] / {code}", True)
        self.script.match(f"`aten in stepsOf[{size};tracing]`engine / {code}", False)

    def test_each_operator(self):
        self.script.do("row:randn 6; column:randn 4 1; square:randn 4 4; kernel:randn 4 3 3")
        for expression in EXPRESSIONS:
            self.add_function(f"{{[m;x] {expression}}}", "4 6")
        self.check_on(*self.capabilities())

    def test_random_graphs_whole_and_tick_by_tick(self):
        generator = random.Random(int(os.environ.get("KILN_SEED", 1)))
        for _ in range(60):
            steps, width = generator.choice([2, 5, 9]), generator.choice([1, 3, 17])
            graph = RandomGraph(generator, steps, width)
            self.script.lines += graph.weights
            self.add_function(graph.code, f"{steps} {width}")
            self.script.do(f"rows:inputs[{width};30]; opts:tracing,`size`window!{width} {steps}")
            self.script.do(f"expected:.kiln.evaluate(net;rows til[{31 - steps}]+\\:til {steps})")
            ticks = "raze .kiln.score[.kiln.compile[net;opts]]each 0 1 2 11_rows"
            self.script.match(f"close[1e-4;{steps - 1}_{ticks};expected] / {graph.code}", True)
        self.check_on(*self.capabilities())


if __name__ == "__main__":
    harness.main()
