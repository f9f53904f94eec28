"""Containers, each against a few lines written from its definition."""

from functools import partial

import torch
from composites import Twin, compare
from oracle import q
from torch import nn, randn

LINEAR = "enlist(`linear;3;3)"
BLOCK = f"(`sequential;{LINEAR};enlist`tanh)"
PRODUCT = f"(`sequential;enlist`mul;{LINEAR})"


def linear():
    return nn.Linear(3, 3)


def block():
    return nn.Sequential(linear(), nn.Tanh())


def product():
    return Twin(lambda m, x, y: m[1](x * y), {"1": linear()})


def numbered(run, *children):
    return Twin(run, {str(position): child for position, child in enumerate(children)})


def fork():
    return Twin(lambda m, x: (m.a(x), m.qb(x)), a=linear(), qb=block())


def nbeats():
    def run(twin, x):
        total = 0
        for part in (twin["0"], twin["1.0"], twin["1.1"]):
            backcast, forecast = part(x)
            x, total = x - backcast, total + forecast
        return total

    return numbered(run, nn.Sequential(fork()), nn.ModuleList(nn.Sequential(fork()) for _ in "ab"))


def recur(name, layer, detach):
    def run(twin, x, *state):
        given = state if len(state) == 2 else state[0] if state else None
        output, state = twin[name](twin["in"](x), given)
        state = state if isinstance(state, tuple) else (state,)
        return twin.out(output), [part.detach() if detach else part for part in state]

    return Twin(run, {"in": block(), name: layer(3, 3), "out": block()})


def scaled():
    twin = Twin(lambda m, x, y: m.a(x) * m.w + y * m.c, a=linear())
    twin.w = nn.Parameter(torch.tensor([1.0, 2, 3]))
    twin.register_buffer("c", torch.tensor(2.0))
    return twin


def parameter_dictionary(script):
    twin = nn.ParameterDict([("scale", torch.randn(2, 3)), ("shift", torch.randn(3))])
    script.let(values=dict(twin))
    script.do("m:module enlist(`parmdict;values); unfreeze m")
    script.match("dict parms m", dict(twin.named_parameters()))
    (twin["scale"] * twin["shift"]).sum().backward()
    script.do("backward Sum mul(parm(m;`scale);parm(m;`shift))")
    script.close("{grad parm(m;x)}each parmnames m", [p.grad for p in twin.parameters()])


def cases(script):
    x, y, h = randn(4, 2, 3), randn(4, 2, 3), randn(1, 2, 3)
    forked = f"(`fork;{LINEAR};{BLOCK})"
    beat = f"(`sequential;{forked})"
    script.do("f:{[m;x;y] add(mul(kforward(m;`a;x);parm(m;`w));mul(y;buffer(m;`c)))}")
    callback = "(`callback;`cb;`f;`tensor`tensor;`tensor;(1#`w)!enlist 1 2 3e;(`c;2e))"
    for tree, make, *inputs in [
        (BLOCK, block, x),
        (f"(`sequential;(`seqnest;{LINEAR}))", lambda: nn.Sequential(nn.Sequential(linear())), x),
        (forked, fork, x),
        (f"(`fork;{BLOCK})", lambda: Twin(lambda m, x: (m.qa(x), x), qa=block()), x),
        (f"(`residual;{BLOCK})", lambda: Twin(lambda m, x: m.q1(x) + x, q1=block()), x),
        (
            f"(`residual;{PRODUCT};`relu)",
            lambda: Twin(lambda m, x, y: (m.q1(x, y) + x).relu(), q1=product()),
            x,
            y,
        ),
        (
            f"(`residual;{BLOCK};{BLOCK};{LINEAR})",
            lambda: Twin(lambda m, x: m.fn(m.q1(x) + m.q2(x)), q1=block(), q2=block(), fn=linear()),
            x,
        ),
        (
            f"(`seqjoin;{BLOCK};{BLOCK};`mul)",
            lambda: Twin(lambda m, x, y: m.qx(x) * m.qy(y), qx=block(), qy=block()),
            x,
            y,
        ),
        (f"(`seqjoin;{BLOCK};`mul)", lambda: Twin(lambda m, x: m.qx(x) * x, qx=block()), x),
        (
            f"(`seqlist;{BLOCK};`sequential;{PRODUCT})",
            lambda: Twin(lambda m, x, y: m[2](m[0](x), y), {"0": block(), "2": product()}),
            x,
            y,
        ),
        (
            f"(`seqdict;(`sequential`a;{LINEAR});{BLOCK})",
            lambda: Twin(lambda m, x: m[1](m.a(x)), {"a": nn.Sequential(linear()), "1": block()}),
            x,
        ),
        (
            f"(`transform;(`sequential`a;{LINEAR});(`sequential`b;{LINEAR}))",
            lambda: Twin(
                lambda m, x: m["a" if m.training else "b"](x),
                a=nn.Sequential(linear()),
                b=nn.Sequential(linear()),
            ),
            x,
        ),
        (f"(`nbeats;{beat};(`modulelist;{beat};{beat}))", nbeats, x),
        (
            f"(`recur;{BLOCK};enlist(`lstm;3;3);{BLOCK})",
            partial(recur, "lstm", nn.LSTM, True),
            x,
            h,
            -h,
        ),
        (
            f"((`recur;0b);{BLOCK};enlist(`gru;3;3);{BLOCK})",
            partial(recur, "gru", nn.GRU, False),
            x,
        ),
        (f"(`recur;{BLOCK};enlist(`rnn;3;3);{BLOCK})", partial(recur, "rnn", nn.RNN, True), x, h),
        (f"({callback};enlist(`linear;`a;3;3))", scaled, x, y),
    ]:
        compare(script, tree, make, *inputs)

    for kind, path in (("modulelist", "0"), ("moduledict", "a")):
        script.seed(1)
        holder = f"module(`{kind};enlist(`linear;`a;3;3))"
        script.close(f"evaluate({holder};`{path};{q(x)})", linear()(x))
    parameter_dictionary(script)
