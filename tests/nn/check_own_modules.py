"""The modules, options and loss that ktorch lacks."""

import operator
from functools import partial, reduce

import torch
import torch.nn.functional as F
from check_sequence_models import causal, hide_last
from composites import Twin, compare
from modules import Formula, compare_module
from oracle import q
from torch import nn, randn


class CausalConv(nn.Conv1d):
    """Pads both sides, and drops what looks ahead."""

    def __init__(self, inputs, outputs, size, dilation=1, groups=1, bias=True):
        super().__init__(inputs, outputs, size, 1, dilation * (size - 1), dilation, groups, bias)

    def forward(self, x):
        return super().forward(x)[..., : x.shape[-1]]


class FinalStates(nn.Sequential):
    """The final state of each direction of a recurrent layer's last level, side by side."""

    def __init__(self, batch_first):
        super().__init__(nn.GRU(5, 3, 2, batch_first=batch_first, bidirectional=True))

    def forward(self, x):
        return torch.cat(tuple(self[0](x)[1][-2:]), 1)


class Positions(nn.Module):
    def __init__(self, length, features):
        super().__init__()
        self.weight = nn.Parameter(torch.empty(length, features).normal_(0, 0.02))

    def forward(self, x):
        return x + self.weight


def final_states(script):
    x = randn(2, 4, 5)
    for first in (0, 1):
        gru = f"enlist(`gru;5;3;2;`batchfirst`bi!{first}1b)"
        tree = f"(`sequential;{gru};enlist(`laststep;{first};1b))"
        compare_module(script, tree, partial(FinalStates, bool(first)), x)
    script.let(x=x)
    script.fails("evaluate(module enlist(`laststep;1;1b);x)", "*two directions' features*2 x 4 x 5")


def layers(script):
    x = randn(2, 4, 5)
    for tree, make, given in (
        ("(`rmsnorm;5)", partial(nn.RMSNorm, 5), x),
        ("(`rmsnorm;5)", partial(nn.RMSNorm, 5), x / 1000),
        ("(`rmsnorm;4 5;.1)", partial(nn.RMSNorm, (4, 5), 0.1), x),
        ("(`rmsnorm;5;.1;0b)", partial(nn.RMSNorm, 5, 0.1, False), x),
        ("(`causalconv1d;4;3;1)", partial(CausalConv, 4, 3, 1), x),
        ("(`causalconv1d;4;3;3)", partial(CausalConv, 4, 3, 3), x[0]),
        ("(`causalconv1d;4;6;3;4;2;0b)", partial(CausalConv, 4, 6, 3, 4, 2, False), x),
        ("`laststep", partial(Formula, lambda x: x[:, -1]), x),
        ("(`laststep;-1)", partial(Formula, lambda x: x[..., -1]), x),
        ("`mean", partial(Formula, lambda x: x.mean(1)), x),
        ("(`mean;-1 1;1b)", partial(Formula, lambda x: x.mean((1, 2), True)), x),
        ("(`narrow;2;1;3)", partial(Formula, lambda x: x[..., 1:4]), x),
        ("(`narrow;-2;-2;2)", partial(Formula, lambda x: x[:, -2:]), x),
        ("(`positions;4;5)", partial(Positions, 4, 5), x),
        ("(`gelu;`approximate`tanh)", partial(nn.GELU, "tanh"), x * 2),
        ("`gelu`tanh", nn.GELU, x * 2),
    ):
        compare_module(script, f"enlist{tree}", make, given)
    compare_module(script, "enlist`add", partial(Formula, torch.add), x, randn(4, 1))
    script.let(x=x)
    for tree, make in (
        ("`positions", partial(Positions, 4, 5)),
        ("(`rmsnorm;0N 0N)", partial(nn.RMSNorm, (4, 5))),
        ("(`causalconv1d;0N;6;2;1;2)", partial(CausalConv, 4, 6, 2, 1, 2)),
    ):
        script.seed(3)
        script.close(f"evaluate(module enlist{tree};x)", make()(x))
    script.fails(
        "evaluate(module enlist(`laststep;3);x)", "*steps along dimension 3, got 2 x 4 x 5"
    )
    script.fails("evaluate(module enlist(`causalconv1d;3;1;2);x)", "*needs 3 channels*2 x 4 x 5")
    script.fails("evaluate(module enlist(`positions;1;5);x)", "*batch x 1 x 5, got 2 x 4 x 5")
    script.fails("evaluate(module enlist(`narrow;1;3;2);x)", "*cannot take 2 from 3*2 x 4 x 5")
    script.fails("evaluate(module enlist(`narrow;1;-1;2);x)", "*cannot take 2 from -1*")
    script.fails("evaluate(module`mean;2 2#til 4)", "*mean needs reals or floats*")
    script.fails("module enlist(`gelu;`approximate`erf)", "*unknown approximate `erf*")
    script.match("count options module`gelu", 0)


def branches(script):
    def three(join):
        children = {"0": nn.Linear(5, 5), "1": nn.Sequential(nn.Linear(5, 5), nn.Tanh())}
        children["skip"] = nn.Identity()
        return Twin(lambda twin, x: join([child(x) for child in twin.children()]), children)

    x = randn(2, 4, 5)
    children = "enlist(`linear;5;5);seq(`sequential;(`linear;5;5);`tanh);`identity`skip"
    for parent, join in (
        ("(`branchcat;1)", partial(torch.cat, dim=1)),
        ("(`branchcat;-1)", partial(torch.cat, dim=-1)),
        ("`branchsum", sum),
        ("`branchproduct", partial(reduce, operator.mul)),
    ):
        compare(script, f"({parent};{children})", partial(three, join), x)
        compare(
            script,
            f"(`sequential;`tanh;({parent};{children});`mean`m)",
            lambda join=join: nn.Sequential(nn.Tanh(), three(join), Formula(lambda x: x.mean(1))),
            x,
        )

    script.let(x=x, y=x.flip(0))
    script.close("evaluate(module(`branchsum;enlist(`relu;1b);`identity);x)", x.relu() + x)
    script.close("evaluate(module(`branchsum;enlist`tanh;`mul);x;y)", x.tanh() + x * x.flip(0))
    script.close(
        "evaluate(module(`branchproduct;enlist(`mean;1;1b);`identity);x)", x.mean(1, True) * x
    )
    script.fails("evaluate(module(`branchsum;enlist`mean;`identity);x)", "*2 x 5 and 2 x 4 x 5")
    script.fails("evaluate(module(`branchsum;enlist`tanh);x;y)", "*no branch of branchsum takes 2*")
    script.match("null evaluate(module(`branchsum;enlist`mul;`identity);0N 1;2 2e)", [True, False])
    script.fails("evaluate(module`branchsum;x)", "*branchsum has no branches")
    script.fails("module(`branchcat;enlist`tanh)", "*dim*is missing*")


def adapter(script):
    x, indices, table = randn(3, 3).exp(), torch.tensor([[1], [0], [2]]), randn(2, 2).exp()
    expected = (x[:, [2, 0]] * torch.stack([table[1], table[0] * torch.nan, table[0]])).log()
    script.let(x=x, i=indices, w=table)
    script.do("network:(`seqjoin;enlist`sequential;seq(`sequential;(`embed;w);`flatten);`mul)")
    script.close("evaluate(module((`adapter;2 0;-1 1 0;0;1b);network);x;i)", expected)
    script.fails("evaluate(module((`adapter;0 3);enlist`identity);x)", "*from 0 to 2, got 3")
    script.fails("module(`adapter;enlist`tanh;`relu)", "*adapter is full*")


def norm_eps(script):
    x, memory, named = randn(3, 2, 4), randn(5, 2, 4), "(`eps;.5)"
    encoder = partial(nn.TransformerEncoderLayer, 4, 2, 6, 0.0, layer_norm_eps=0.5)
    decoder = partial(nn.TransformerDecoderLayer, 4, 2, 6, 0.0, layer_norm_eps=0.5)
    compare(script, f"enlist(`encoderlayer;4;2;6;0.;{named})", encoder, x)
    compare(script, f"enlist(`decoderlayer;4;2;6;0.;{named})", decoder, x, memory)
    compare(
        script,
        f"enlist(`encoder;(4;2;6;0.);2;4;{named})",
        lambda: nn.TransformerEncoder(encoder(), 2, nn.LayerNorm(4), enable_nested_tensor=False),
        x,
    )
    compare(
        script,
        f"enlist(`decoder;(4;2;6;0.;{named});2)",
        lambda: nn.TransformerDecoder(decoder(), 2),
        x,
        memory,
    )
    whole = partial(nn.Transformer, 4, 2, 1, 1, 6, 0.0, layer_norm_eps=0.5)
    compare(script, f"enlist(`transformer;4;2;1;1;6;0.;{named})", whole, memory, x)
    for layer in ("(4;2;(`eps;.1))", "module enlist(`encoderlayer;4;2)"):
        script.fails(f"module enlist(`encoder;{layer};2;{named})", "*eps is 0.5, and the layer*")


def attention(script):
    query, memory, padding = randn(2, 3, 4), randn(2, 5, 4), hide_last(2, 5)
    tree = "enlist(`attention;4;2;enlist[`batchfirst]!enlist 1b)"
    make = partial(nn.MultiheadAttention, 4, 2, batch_first=True)
    compare(script, tree, make, query, memory, memory, padding)
    compare(script, tree, make, query[0], memory[0], memory[1])
    script.fails(f"evaluate(m;{q(query)};x;x:{q(randn(3, 5, 4))})", "*batch x length x 4*3 x 5 x 4")

    for first, norm in ((True, False), (False, True), (True, True)):
        named = q({"batchfirst": first, "normfirst": norm})
        options = {"batch_first": first, "norm_first": norm}
        x, y = (query, memory) if first else (query.transpose(0, 1), memory.transpose(0, 1))
        encoder = partial(nn.TransformerEncoderLayer, 4, 2, 6, 0.0, **options)
        decoder = partial(nn.TransformerDecoderLayer, 4, 2, 6, 0.0, **options)
        compare(
            script, f"enlist(`encoderlayer;4;2;6;0.;{named})", encoder, y, causal(5) < 0, padding
        )
        compare(script, f"enlist(`decoderlayer;4;2;6;0.;{named})", decoder, x, y, causal(3))
        compare(
            script,
            f"enlist(`encoder;(4;2;6;0.;{named});2)",
            lambda encoder=encoder: nn.TransformerEncoder(encoder(), 2, enable_nested_tensor=False),
            x,
        )
        compare(
            script,
            f"enlist(`decoder;(4;2;6;0.);2;{named})",
            lambda decoder=decoder: nn.TransformerDecoder(decoder(), 2),
            x,
            y,
        )
        whole = partial(nn.Transformer, 4, 2, 1, 1, 6, 0.0, **options)
        compare(script, f"enlist(`transformer;4;2;1;1;6;0.;{named})", whole, y, x)

    script.match(
        "key options module enlist(`encoderlayer;4;2)", ["in", "heads", "dim", "dropout", "fn"]
    )
    script.match("last key options module enlist(`encoderlayer;4;2;(`normfirst;1b))", "normfirst")
    script.fails(
        "module enlist(`encoder;module enlist(`encoderlayer;4;2);2;(`batchfirst;1b))",
        "*must itself be made with batchfirst*",
    )


def pinball(output, target, quantiles):
    return quantiles * F.relu(target - output) + (1 - quantiles) * F.relu(output - target)


def quantile_loss(script):
    # Square, so that a target matched with the wrong dimension would show.
    output, target = randn(3, 3, requires_grad=True), randn(3)
    several = pinball(output, target[:, None], torch.tensor([0.1, 0.5, 0.9]))
    script.let(x=output, y=target)
    script.close("return loss(loss`quantileloss;x 0;y)", F.l1_loss(output[0], target) / 2)
    script.close(
        "return loss(loss(`quantileloss;.9;`sum);enlist each x 0;y)",
        pinball(output[0], target, 0.9).sum(),
    )
    script.do("l:loss(`quantileloss;.1 .5 .9;`none)")
    script.close("return loss(l;x;y)", several)
    script.close("return loss(loss state l;x;enlist each y)", several)
    several.mean().backward()
    script.close(
        "backward loss(loss(`quantileloss;.1 .5 .9);t:tensor(x;`grad);y); grad t", output.grad
    )
    script.fails("loss(l;2#'x;y)", "*an item for each of 3 quantiles, got 3 x 2")
    script.fails("loss(l;x;x)", "*does not fit*")
    script.fails("loss(`quantileloss;.5 1)", "*quantiles*")


def cases(script):
    layers(script)
    branches(script)
    adapter(script)
    attention(script)
    norm_eps(script)
    quantile_loss(script)
