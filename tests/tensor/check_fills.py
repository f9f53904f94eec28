"""Initialisers and random fills, draw for draw."""

import torch
from torch import Tensor
from torch.nn import init

# The name, the arguments after the target, and PyTorch's fill.
FILLS = [
    ("zeros", "", init.zeros_),
    ("ones", "", init.ones_),
    ("fill", ";2.5", lambda t: t.fill_(2.5)),
    ("eye", "", init.eye_),
    ("cauchy", "", Tensor.cauchy_),
    ("cauchy", ";1;.5", lambda t: t.cauchy_(1, 0.5)),
    ("exponential", "", Tensor.exponential_),
    ("exponential", ";2", lambda t: t.exponential_(2)),
    ("geometric", ";.3", lambda t: t.geometric_(0.3)),
    ("lognormal", "", Tensor.log_normal_),
    ("lognormal", ";0;.5", lambda t: t.log_normal_(0, 0.5)),
    ("normal", "", Tensor.normal_),
    ("normal", ";2;3", lambda t: t.normal_(2, 3)),
    ("random", "", Tensor.random_),
    ("random", ";9", lambda t: t.random_(9)),
    ("random", ";2;9", lambda t: t.random_(2, 9)),
    ("uniform", "", Tensor.uniform_),
    ("uniform", ";-1", lambda t: t.uniform_(-1)),
    ("uniform", ";2;3e", lambda t: t.uniform_(2, 3)),
    ("knormal", "", init.kaiming_normal_),
    ("knormal", ";`tanh;`fanout", lambda t: init.kaiming_normal_(t, 0, "fan_out", "tanh")),
    ("kuniform", "", init.kaiming_uniform_),
    ("kuniform", ";.2;`fanin", lambda t: init.kaiming_uniform_(t, 0.2)),
    ("xnormal", "", init.xavier_normal_),
    ("xnormal", ";2.", lambda t: init.xavier_normal_(t, 2)),
    ("xuniform", "", init.xavier_uniform_),
    ("xuniform", ";.5", lambda t: init.xavier_uniform_(t, 0.5)),
    ("orthogonal", "", init.orthogonal_),
    ("orthogonal", ";2.", lambda t: init.orthogonal_(t, 2)),
    ("snormal", ";.4", lambda t: init.sparse_(t, 0.4)),
    ("snormal", ";.5;2.", lambda t: init.sparse_(t, 0.5, 2)),
]

GAINS = {"linear": "linear", "conv2d": "conv2d", "convtranspose1d": "conv_transpose1d"}
GAINS |= {"sigmoid": "sigmoid", "tanh": "tanh", "relu": "relu", "leakyrelu": "leaky_relu"}


def every_form(script, name, rest, fill):
    wide, tall = torch.full((3, 6), 7.0), torch.full((4, 2), 7.0, dtype=torch.float64)
    script.let(a=wide, b=tall)
    script.seed(3)

    def filled(t):
        return fill(t.clone())

    script.close(f"{name}(a{rest})", filled(wide))
    script.close(f"t:tensor(b;`grad); {name}(t{rest}); tensor t", filled(tall))
    script.close(f"v:vector(a;b); {name}(v{rest}); vector v", [filled(wide), filled(tall)])
    script.close(f"v:vector(a;b); {name}(v;1#1{rest}); vector v", [wide, filled(tall)])
    script.close(f"d:dict`a`b!(a;b); {name}(d;`a{rest}); dict d", {"a": filled(wide), "b": tall})
    script.close(f"d:dict`a`b!(a;b); {name}(d{rest}); dict(d;`b)", [filled(wide), filled(tall)][1])
    last, first = filled(wide), filled(wide)
    script.close(f"t:tensor(a;a;a); {name}(t;2 0{rest}); tensor t", [first, wide, last])
    script.close(f"{name}(m;`weight{rest}); state[m][`parms]`weight", filled(wide))


def cases(script):
    script.do("m:module enlist(`linear;6;3)")
    for row in FILLS:
        every_form(script, *row)

    for shape in [(2, 3, 4), (3, 2, 3, 2), (2, 2, 1, 3, 2)]:
        script.let(x=torch.ones(shape))
        script.match("dirac x", init.dirac_(torch.ones(shape)))
        script.close("kuniform(x;`fanout)", init.kaiming_uniform_(torch.ones(shape), 0, "fan_out"))
        script.close("orthogonal x", init.orthogonal_(torch.ones(shape)))

    # A long atom is an index only where it cannot be a parameter.
    x = torch.zeros(2, 3)
    x[1].random_(2, 9)
    script.match("t:tensor 2 3#0e; random(t;1;2;9); tensor t", x)
    script.match("ones(t;0); fill(t;1;5); tensor t", torch.tensor([[1.0] * 3, [5] * 3]))
    script.match("fill(3 2#0;0 2;4)", [[4, 4], [0, 0], [4, 4]])

    for wrap in (False, True):
        x = torch.zeros(7, 3).fill_diagonal_(5, wrap)
        script.let(wrap=wrap)
        script.match("filldiagonal(7 3#0e;5;wrap)", x)
        script.match("t:transpose tensor 3 7#0e; filldiagonal(t;5;wrap); tensor t", x)

    for name, pytorch in GAINS.items():
        script.close(f"gain`{name}", float(init.calculate_gain(pytorch)))
    script.close("gain(`leakyrelu;.5)", init.calculate_gain("leaky_relu", 0.5))
