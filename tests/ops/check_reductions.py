"""Sums, extremes, moments and norms."""

import torch
from forms import INF, NAN, WHOLE, X, Y, check
from oracle import Raw, q

CUBE = torch.randn(2, 3, 4, generator=torch.Generator().manual_seed(1))
HOLED = torch.tensor([[1.0, NAN, 3.0], [6.0, 5.0, 4.0]])


def totals(script):
    for name, x in (("Sum", X), ("mean", X), ("nansum", HOLED), ("nanmean", HOLED)):
        reduce = getattr(torch, name.lower())
        check(script, name, [x], reduce(x))
        check(script, name, [x, 1], reduce(x, 1))
        check(script, name, [x, Raw("()")], reduce(x))
        check(script, name, [x, [0, 1], True], reduce(x, (0, 1), keepdim=True))
        check(script, name, [x, "double"], reduce(x, dtype=torch.float64))
        check(script, name, [x, 0, True, "double"], reduce(x, 0, True, dtype=torch.float64))
    check(script, "mean", [WHOLE, "float"], WHOLE.mean(dtype=torch.float32))
    check(script, "prod", [X], X.prod())
    check(script, "prod", [X, "double"], X.prod(dtype=torch.float64))
    check(script, "prod", [X, 0], X.prod(0))
    check(script, "prod", [X, 1, True, "double"], X.prod(1, True, dtype=torch.float64))
    check(script, "logsumexp", [X, 0], X.logsumexp(0))
    check(script, "logsumexp", [CUBE, [0, 2], True], CUBE.logsumexp((0, 2), True))
    for name in ("cumsum", "cumprod"):
        scan = getattr(torch, name)
        check(script, name, [X], scan(X, -1))
        check(script, name, [X, 0], scan(X, 0))
        check(script, name, [WHOLE, 0, "float"], scan(WHOLE, 0, dtype=torch.float32))
    flags = torch.tensor([[True, True, False], [True, False, False]])
    for name in ("All", "Any"):
        reduce = getattr(torch, name.lower())
        check(script, name, [flags], reduce(flags))
        check(script, name, [flags, 0], reduce(flags, 0))
        check(script, name, [flags, True], reduce(flags, -1, True))
        check(script, name, [flags, 0, True], reduce(flags, 0, True))


def extremes(script):
    for name, x in (("Max", X), ("Min", X), ("median", X), ("nanmedian", HOLED)):
        extreme = getattr(torch, name.lower())
        check(script, name, [x], extreme(x), out=False)
        check(script, name, [x, 0], extreme(x, 0))
        check(script, name, [x, True], extreme(x, -1, keepdim=True))
        script.close(f"{name}({q(x)};v:vector()); return v", tuple(extreme(x, -1)))
    for name in ("amax", "amin"):
        extreme = getattr(torch, name)
        check(script, name, [CUBE], extreme(CUBE))
        check(script, name, [CUBE, 1], extreme(CUBE, 1))
        check(script, name, [CUBE, [0, 2], True], extreme(CUBE, (0, 2), True))
    for name in ("argmax", "argmin"):
        position = getattr(torch, name)
        check(script, name, [X], position(X))
        check(script, name, [X, Raw("0N")], position(X))
        check(script, name, [X, 1, True], position(X, 1, keepdim=True))
    check(script, "aminmax", [X], torch.stack(X.aminmax()), out=False)
    check(script, "aminmax", [X, 0], X.aminmax(dim=0))
    check(script, "aminmax", [X, True], X.aminmax(dim=-1, keepdim=True))


def moments(script):
    for x, options, named in (
        (CUBE, [], {}),
        (CUBE, [False], {"correction": 0}),
        (CUBE, [1], {"dim": 1}),
        (CUBE, [[0, 2], False, True], {"dim": (0, 2), "correction": 0, "keepdim": True}),
        (WHOLE, [1], {"dim": 1}),
    ):
        deviation, mean = torch.std_mean(x.float(), **named)
        variance = torch.var(x.float(), **named)
        check(script, "std", [x, *options], deviation)
        check(script, "variance", [x, *options], variance)
        check(script, "meanstd", [x, *options], torch.stack([mean, deviation]), out=False)
        check(script, "meanvar", [x, *options], torch.stack([mean, variance]), out=False)


def norms(script):
    check(script, "dist", [X, Y], torch.dist(X, Y), out=False)
    for p in (1, 3.5, INF):
        check(script, "dist", [X, Y, p], torch.dist(X, Y, p), out=False)
    vector, matrix = torch.linalg.vector_norm, torch.linalg.matrix_norm
    check(script, "vnorm", [CUBE], vector(CUBE))
    check(script, "vnorm", [CUBE, 1], vector(CUBE, dim=1))
    check(script, "vnorm", [CUBE, NAN, 1], vector(CUBE, dim=1))
    check(script, "vnorm", [CUBE, 1.0], vector(CUBE, 1))
    expected = vector(CUBE, INF, (0, 1), True, dtype=torch.float64)
    check(script, "vnorm", [CUBE, INF, [0, 1], True, "double"], expected)
    for name, given, order in (
        ("fnorm", [], "fro"),
        ("nnorm", [], "nuc"),
        ("mnorm", [], "fro"),
        *(("mnorm", [order], order) for order in (1.0, -1.0, 2.0, -2.0, INF)),
    ):
        check(script, name, [CUBE, *given], matrix(CUBE, order))
        expected = matrix(CUBE, order, (1, 0), True, dtype=torch.float64)
        check(script, name, [CUBE, *given, [1, 0], True, "double"], expected)


def cases(script):
    totals(script)
    extremes(script)
    moments(script)
    norms(script)
