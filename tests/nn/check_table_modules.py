"""The modules and losses that `learn` and cross-sectional training use."""

from functools import partial

import torch
import torch.nn.functional as F
from modules import compare_module
from oracle import q
from torch import nn, randn

KNOTS = torch.tensor([[-1, 0, 0, 0.5, 2], [-2, -1, 0.25, 1, 1.0]])


class Piecewise(nn.Module):
    """As in the paper on embeddings of numbers: each bin is a feature, filled from 0 to 1."""

    def __init__(self, knots, size):
        super().__init__()
        self.knots, (features, count), bound = knots, knots.shape, size**-0.5
        self.weight = nn.Parameter(torch.empty(features, size).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(features, size).uniform_(-bound, bound))
        self.rises = nn.Parameter(torch.zeros(features, count - 1, size))

    def forward(self, x):
        lengths = self.knots.diff()
        filled = (x[..., None] - self.knots[:, :-1]) / lengths.where(lengths > 0, torch.inf)
        inside = x.clamp(self.knots[:, 0], self.knots[:, -1])
        rises = torch.einsum("...fb,fbo->...fo", filled.clamp(0, 1), self.rises)
        return inside[..., None] * self.weight + self.bias + rises


class MemberScale(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.empty(3, 5).bernoulli_() * 2 - 1)

    def forward(self, x):
        return x.reshape(len(x), -1, 5) * self.weight


class MemberLinear(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.empty(3, 2, 4).uniform_(-0.5, 0.5))
        self.bias = nn.Parameter(torch.empty(3, 2).uniform_(-0.5, 0.5))

    def forward(self, x):
        rows = x.reshape(len(x), -1, 4).expand(-1, 3, -1)
        return torch.einsum("bmi,moi->bmo", rows, self.weight) + self.bias


class Ensemble(nn.Sequential):
    def __init__(self, average):
        super().__init__(nn.Linear(4, 3), nn.Linear(4, 3))
        self.average = average

    def forward(self, x):
        return self.average(torch.stack([member(x) for member in self]))


class Reversible(nn.Module):
    def __init__(self, outputs, restored):
        super().__init__()
        self.network, self.restored = nn.Linear(3, outputs), restored

    def forward(self, x):
        mean, deviation = x.mean(1, True), (x.var(1, False, keepdim=True) + 1e-5).sqrt()
        y = self.network((x - mean) / deviation)
        return y * deviation[..., self.restored] + mean[..., self.restored] if self.restored else y


def piecewise(script):
    tree = f"enlist(`piecewise;2;3;enlist[`knots]!enlist {q(KNOTS)})"
    compare_module(script, tree, partial(Piecewise, KNOTS, 3), 2 * randn(4, 3, 2))
    even = torch.linspace(-3, 3, 5).repeat(2, 1)
    compare_module(script, "enlist(`piecewise;2;3;4)", partial(Piecewise, even, 3), randn(5, 2))

    # An input that needs no gradient takes the kernel, here with more bins than a vector has lanes.
    for knots in (KNOTS, randn(2, 41).sort()[0]):
        script.seed(1)
        script.do(f"m:module enlist(`piecewise;2;19;enlist[`knots]!enlist {q(knots)})")
        twin = Piecewise(knots, 19)
        twin.rises.data = randn(twin.rises.shape) / 4
        x, weights = torch.cat([2 * randn(6, 2), knots.T[:5]]), randn(11, 2, 19)
        script.let(x=x)
        script.do(f"parm(m;`rises;{q(twin.rises)})")
        script.close("tensor y:forward(m;x)", twin(x))
        twin(x).backward(weights)
        script.do(f"backward(y;{q(weights)})")
        script.close("{grad parm(m;x)}each parmnames m", [p.grad for p in twin.parameters()])
    script.match("null evaluate(m;0N 0e)", torch.tensor([19 * [True], 19 * [False]]))
    script.fails("module enlist(`piecewise;1;2;enlist[`knots]!enlist enlist 1 0e)", "*ascend*")
    script.fails("evaluate(m;1 2 3e)", "*needs 2 features*")


def members(script):
    for x in (randn(4, 5), randn(4, 3, 5)):
        compare_module(script, "enlist(`memberscale;3;5)", MemberScale, x)
        compare_module(script, "enlist(`memberlinear;3;4;2)", MemberLinear, x[..., :4])
    for outputs, average in (
        ("values", lambda y: y.mean(0)),
        ("logits", lambda y: y.sigmoid().mean(0).logit()),
        ("scores", lambda y: y.softmax(-1).mean(0).log()),
    ):
        tree = f"((`ensemble;0b;`{outputs});enlist(`linear;4;3);enlist(`linear;4;3))"
        compare_module(script, tree, partial(Ensemble, average), randn(5, 4))
    script.fails("evaluate(module enlist(`memberscale;3;2);1 4 2#1e)", "*batch x 3 x 2, got*")


def dropping(script):
    x = randn(50, 37)
    script.let(x=x)
    script.do("m:module enlist(`reludrop;.25)")
    script.close("evaluate(m;x)", x.relu())
    script.do("g:tensor(1+abs x;`grad); y:forward(m;g); backward(y;(0e*x)+1e); kept:0<tensor y")
    script.match("1e-5>max raze abs tensor[y]-kept*(1+abs x)%.75", True)
    script.match("1e-6>max raze abs grad[g]-kept%.75", True)
    # Four deviations of the share among 1,850 draws.
    script.match(".04>abs .75-avg raze kept", True)
    script.match("kept~0<tensor forward(m;g)", False)
    script.match("all 0=raze tensor forward(m;neg abs x)", True)


def reversible(script):
    x = 3 + randn(2, 6, 3)
    for options, outputs, restored in (
        ("`revin", 3, [0, 1, 2]),
        ("(`revin;2 0)", 2, [2, 0]),
        ("(`revin;enlist[`restore]!enlist 0b)", 1, None),
    ):
        tree = f"({options};enlist(`linear;3;{outputs}))"
        compare_module(script, tree, partial(Reversible, outputs, restored), x)
    script.let(x=x)
    script.fails("evaluate(module(`revin;enlist(`linear;3;2));x)", "*restores 3 features*")


def losses(script):
    x, y, weights = randn(9, 2).double(), 1e-4 * randn(9, 2).double(), torch.arange(1, 10)
    script.let(x=x, y=y, w=weights.double())

    def correlation(x, y):
        return torch.stack(
            [torch.corrcoef(torch.stack(p))[0, 1] for p in zip(x.T, y.T, strict=True)]
        )

    def sharpe(x, y):
        return (x * y).mean(0) / (x * y).std(0, correction=0)

    for name, statistic in (("ic", correlation), ("sharpe", sharpe)):
        script.do(f"l:loss`{name}")
        leaf = x.clone().requires_grad_()
        expected = -statistic(leaf, y).mean()
        expected.backward()
        script.close("tensor z:loss(l;g:tensor(x;`grad);y)", expected)
        script.do("backward z")
        script.close("grad g", leaf.grad)
        repeated = (each.repeat_interleave(weights, 0) for each in (x, y))
        script.close("tensor loss(l;x;y;w)", -statistic(*repeated).mean())
        script.match("0=tensor loss(l;1#x;1#y)", True)
    script.match("0=tensor loss(loss`ic;x;.1+0*y)", True)
    script.do("l:loss`gaussian")
    variance = (2 * x[:, 1]).exp()
    script.close("tensor loss(l;x;y[;0])", F.gaussian_nll_loss(x[:, 0], y[:, 0], variance))


def cases(script):
    for part in (piecewise, members, dropping, reversible, losses):
        part(script)
