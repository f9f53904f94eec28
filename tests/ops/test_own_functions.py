"""The math functions that ktorch lacks, and `gradients`, against PyTorch and closed forms."""

import math
from statistics import NormalDist

import harness
import torch
import torch.nn.functional as F
from forms import INF, NAN, WHOLE, V, X, Y, check
from oracle import Raw, q
from torch import randn, tensor


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        torch.manual_seed(1)
        self.script.do("{x set .kiln x}each key(`ktorch 2:(`fns;1))[]")


class Functions(Case):
    def test_elementwise(self):
        script, holes, mask = self.script, tensor([NAN, INF, -INF, 2.0]), X > 1
        check(script, ".kiln.sub", [X, V], X - V, in_place=True)
        check(script, ".kiln.sub", [X, Y, 2], X - 2 * Y, in_place=True)
        check(script, ".kiln.sub", [1.5, X], 1.5 - X)
        check(script, ".kiln.silu", [X - 1], F.silu(X - 1), in_place=True)
        check(script, ".kiln.gelu", [X - 1], F.gelu(X - 1), in_place=True)
        check(script, ".kiln.gelu", [X, "tanh"], F.gelu(X, approximate="tanh"), in_place=True)
        check(
            script,
            ".kiln.nantonum",
            [holes, 1, 9.0, -8.0],
            holes.nan_to_num(1, 9, -8),
            in_place=True,
        )
        check(script, ".kiln.nantonum", [holes[[0, 3]]], tensor([0.0, 2.0]), in_place=True)
        check(script, ".kiln.Where", [mask, X, V], torch.where(mask, X, V))
        check(script, ".kiln.Where", [mask, X, 0.5], torch.where(mask, X, 0.5))
        check(
            script,
            ".kiln.maskedfill",
            [X, mask[0], -INF],
            X.masked_fill(mask[0], -INF),
            in_place=True,
        )
        script.close(".kiln.quantileloss(1 2 3f;2 2 1f;.75;`none)", Raw(".75 0 .5"))
        self.check()

    def test_integer_nulls(self):
        script = self.script
        script.match(".kiln.Where(10b;1 2i;0N)", Raw("1 0Ni"))
        script.match(".kiln.Where(10b;0N 2;.5)", Raw("0n .5"))
        script.match(".kiln.Where(10b;1 2h;100000)", Raw("1 100000"))
        script.match(".kiln.maskedfill(1 2i;10b;0N)", Raw("0N 2i"))
        script.match(".kiln.scatter(1 2f;0;enlist 1;0N)", Raw("1 0n"))
        script.match(".kiln.diff 1 0N 4 9 11", Raw("0N 0N 5 2"))
        script.match(".kiln.diff(1 0N 4 9 11i;2)", Raw("0N 0N -3i"))
        script.match(".kiln.quantile(1 0N 3;.5)", Raw("0n"))
        script.match(".kiln.searchsorted(1 2 3h;100000)", 3)
        script.match('.kiln.einsum("i,i";1 0N;1 2f)', Raw("0n"))
        script.fails(".kiln.nantonum 1 0N", "*nulls or infinities*")
        script.fails(".kiln.maskedfill(1 2h;10b;100000)", "*value must fit the short*")
        script.fails(".kiln.maskedfill(1 2;10b;.5)", "*value must fit the long*")
        self.check()

    def test_indexing(self):
        script, index = self.script, tensor([[2, 0], [1, 2]])
        check(script, ".kiln.gather", [X, -1, index.int()], X.gather(1, index))
        check(script, ".kiln.scatter", [X, 1, index, Y], X.scatter(1, index, Y), in_place=True)
        check(script, ".kiln.scatter", [X, 1, index, 7], X.scatter(1, index, 7), in_place=True)
        bounds, values = tensor([1.0, 2.0, 2.0, 5.0]), tensor([[2.0, 0.0], [9.0, 3.0]])
        for right in (False, True):
            expected = torch.searchsorted(bounds, values, right=right)
            check(script, ".kiln.searchsorted", [bounds, values, right], expected)
        script.close(f".kiln.split({q(WHOLE)};3;1)", WHOLE.split(3, 1))
        script.close(f"vector .kiln.split(tensor{q(WHOLE)};1 3;-1)", WHOLE.split([1, 3], -1))
        script.close(f"vector .kiln.split(tensor{q(WHOLE)};0W)", [WHOLE])
        script.fails(".kiln.split(1 2 3;0W 0W 5)", "*add up to 3")
        script.fails(".kiln.gather(1 2 3;0;0 0N)", "*index must be from 0 to 2, got a null")
        script.fails(".kiln.scatter(t:tensor 1 2 3;0;0 3;9;::)", "*from 0 to 2, got 3")
        script.match("tensor t", [1, 2, 3])
        script.fails(".kiln.maskedfill(expand(tensor 1#1f;3);100b;0;::)", "*single memory*")
        script.fails(".kiln.searchsorted(0n 1 2;1.5)", "*must ascend*")
        script.fails(".kiln.searchsorted(3 1 2;1)", "*must ascend*")
        self.check()

    def test_statistics(self):
        script, x = self.script, randn(3, 7)
        levels, weights = tensor([0.1, 0.5]), torch.rand(7)
        check(script, ".kiln.quantile", [x, 0.3], x.quantile(0.3))
        expected = x.quantile(levels, 1, True, interpolation="lower")
        check(script, ".kiln.quantile", [x, levels, 1, True, "lower"], expected)
        check(script, ".kiln.quantile", [WHOLE, 0.3, 0], WHOLE.double().quantile(0.3, 0))
        check(script, ".kiln.Cov", [x], x.cov(), out=False)
        check(
            script, ".kiln.Cov", [x, 0, weights], x.cov(correction=0, aweights=weights), out=False
        )
        check(script, ".kiln.cummax", [x], x.cummax(-1))
        check(script, ".kiln.cummin", [x, 0], x.cummin(0))
        check(script, ".kiln.diff", [x], x.diff())
        check(script, ".kiln.diff", [x, 2, 0], x.diff(2, 0))
        script.fails(".kiln.quantile(1 2f;1.5)", "*q must be from 0 to 1")
        self.check()

    def test_products(self):
        script = self.script
        for equation, *operands in (
            ("ij,kj->ik", X, Y),
            ("...j,j", X, V),
            ("ii", X[:, :2]),
            ("i", V),
            ("ij, ij, j -> i", X, Y, V),
        ):
            expected = torch.einsum(equation, *operands)
            check(script, ".kiln.einsum", [Raw(f'"{equation}"'), *operands], expected, out=False)
        script.close(f'tensor .kiln.einsum("ij,j";vector{q([X, V])})', X @ V)
        attend = F.scaled_dot_product_attention
        for batch in ((), (2, 3)):
            parts = [randn(*batch, 4, 5), randn(*batch, 6, 5), randn(*batch, 6, 5)]
            mask, offsets = torch.ones(4, 6).tril() > 0, randn(6)
            for options, expected in (
                ([], attend(*parts)),
                ([mask], attend(*parts, mask)),
                ([offsets], attend(*parts, offsets[None])),
                ([True, 0.3], attend(*parts, mask, scale=0.3)),
                ([0.0, True, -1.0], attend(*parts, mask, scale=-1)),
            ):
                check(script, ".kiln.sdpa", [*parts, *options], expected, out=False)
        script.seed(3)
        script.close(f".kiln.sdpa{q([*parts, 0.5])}", attend(*parts, dropout_p=0.5))
        script.fails(f".kiln.sdpa{q([*parts[:2], parts[0]])}", "*the value's length of 4*")
        self.check()

    def test_results_that_could_not_fit(self):
        self.script.do("v:tensor(`ones;2000000); c:unsqueeze(v;1)")
        for code in (
            '.kiln.einsum("i,j";v;v)',
            '.kiln.einsum("...,...";c;v)',
            ".kiln.Where(gt(c;0);v;0)",
            ".kiln.maskedfill(v;gt(c;0);0)",
            ".kiln.sub(c;v)",
            ".kiln.Cov c",
            ".kiln.quantile(c;v;1)",
            ".kiln.sdpa(c;c;c)",
        ):
            self.script.fails(code, "*memory*")
        self.check()


class Gradients(Case):
    def test_black_scholes(self):
        spots, strike, rate, years, volatility = [80.0, 100.0, 125.0], 100, 0.03, 0.25, 0.2
        spread, normal = volatility * math.sqrt(years), NormalDist()
        d1 = [(math.log(s / strike) + rate * years) / spread + spread / 2 for s in spots]
        script = self.script
        script.do(f"spot:tensor({q(spots)};`grad); vol:tensor(3#{volatility};`grad)")
        script.do("cdf:{mul(add(erf Div(x;sqrt 2);1);.5)}")
        script.do(f"spread:mul(vol;sqrt {years})")
        script.do(f"d1:add(Div(add(Log Div(spot;{strike});{rate * years});spread);spread;.5)")
        discounted = strike * math.exp(-rate * years)
        script.do(f"price:.kiln.sub(mul(spot;cdf d1);cdf .kiln.sub(d1;spread);{discounted})")
        script.do("greeks:.kiln.gradients(price;(spot;vol);1;`create)")
        script.close("tensor greeks 0", [normal.cdf(d) for d in d1])
        pairs = list(zip(spots, map(normal.pdf, d1), strict=True))
        script.close("tensor greeks 1", [s * density * math.sqrt(years) for s, density in pairs])
        gamma = [density / (s * spread) for s, density in pairs]
        script.close("tensor .kiln.gradients(greeks 0;spot;1)", gamma)
        script.match("grad each(spot;vol)", [None, None])
        self.check()

    def test_second_derivatives_through_linear_layers(self):
        script, nn = self.script, torch.nn
        for rows in (3, 8, 33):
            script.seed(rows)
            script.do("m:module seq(`sequential;(`linear;4;6);`tanh;(`linear;6;2;0b))")
            net = nn.Sequential(nn.Linear(4, 6), nn.Tanh(), nn.Linear(6, 2, False))
            inputs = [randn(rows, 4, requires_grad=True), *net.parameters()]
            script.do(f"x:tensor({q(inputs[0])};`grad); v:enlist[x],{{parm(m;x)}}each parmnames m")
            for chosen in (0, 1, 2):
                y = net(inputs[0]).square().mean()
                (first,) = torch.autograd.grad(y, inputs[chosen], create_graph=True)
                second = torch.autograd.grad(first.square().sum(), inputs)
                script.do(f"g:.kiln.gradients(mean pow(forward(m;x);2);v {chosen};`create)")
                script.close("tensor g", first)
                script.close("tensor each .kiln.gradients(Sum pow(g;2);v)", second)
        self.check()


if __name__ == "__main__":
    harness.main()
