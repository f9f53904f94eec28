"""Sorting, counting, sampling and rearranging."""

import torch
from forms import WHOLE, V, X, check
from oracle import Raw

RUNS = torch.tensor([[1, 1, 2, 0, 0, 1], [1, 1, 2, 0, 0, 1], [3, 3, 2, 0, 0, 3]])


def sorting(script):
    check(script, "sort", [X], X.sort())
    check(script, "sort", [X, True], X.sort(descending=True))
    check(script, "sort", [X, 0], X.sort(0))
    check(script, "sort", [RUNS, 1, True, True], RUNS.sort(dim=1, descending=True, stable=True))
    check(script, "argsort", [X], X.argsort(), out=False)
    check(script, "argsort", [X, 0, True], X.argsort(0, True), out=False)
    check(script, "msort", [X], X.msort())
    for options in ([], [0], [1, False], [1, False, True], [1, True, False]):
        check(script, "topk", [X, 2, *options], X.topk(2, *options))
    check(script, "topk", [X, 2, False], X.topk(2, largest=False))
    for options in ([], [0], [0, True]):
        check(script, "kthvalue", [X, 2, *options], X.kthvalue(2, *options))
        check(script, "mode", [RUNS, *options], RUNS.mode(*options))


def counting(script):
    some = torch.tensor([2, 7, 9])
    check(script, "In", [WHOLE, some], torch.isin(WHOLE, some))
    check(script, "In", [WHOLE, 3], torch.isin(WHOLE, 3))
    check(script, "In", [7, some], torch.isin(7, some))
    check(script, "In", [some, some + 2, True, True], torch.isin(some, some + 2, invert=True))
    for name, function, order in (
        ("unique", torch.unique, [True]),
        ("uniquec", torch.unique_consecutive, []),
    ):
        check(script, name, [RUNS], function(RUNS), out=False)
        for dim, given in ((None, []), (None, [Raw("0N")]), (0, [0]), (-1, [-1])):
            for inverse, counts in ((False, False), (True, False), (False, True), (True, True)):
                expected = function(RUNS, dim=dim, return_inverse=inverse, return_counts=counts)
                check(script, name, [RUNS, *given, *order, inverse, counts], expected, out=False)
    bins = torch.tensor([4, 1, 4])
    check(script, "bincount", [bins], bins.bincount(), out=False)
    check(script, "bincount", [bins, 8], bins.bincount(minlength=8), out=False)
    check(script, "bincount", [bins, V], bins.bincount(V), out=False)
    check(script, "bincount", [bins, bins], bins.bincount(bins), out=False)
    check(script, "bincount", [bins, V, 8], bins.bincount(V, 8), out=False)
    for options in ([], [4], [4, 0, 1], [3, 0.5, 1.75]):
        check(script, "histc", [X, *options], X.histc(*options))


def sampling(script):
    odds = torch.rand(3, 6)
    for name, arguments, draw in (
        ("bernoulli", [odds], odds.bernoulli),
        ("multinomial", [odds], lambda: odds.multinomial(1).squeeze()),
        ("multinomial", [odds[0]], lambda: odds[0].multinomial(1).squeeze()),
        ("multinomial", [odds, 1], lambda: odds.multinomial(1)),
        ("multinomial", [odds, 4], lambda: odds.multinomial(4)),
        ("multinomial", [odds, 9, True], lambda: odds.multinomial(9, True)),
    ):
        torch.manual_seed(5)
        check(script, name, arguments, draw(), seed=5)
    script.match("bernoulli(0 1 1e;t:tensor 0#0b); return t", torch.tensor([False, True, True]))


def arranging(script):
    cube = torch.arange(24).reshape(2, 3, 4)
    for options in ([], [1], [-1]):
        for x in (V, X):
            check(script, "diag", [x, *options], x.diag(*options))
            check(script, "diagflat", [x, *options], x.diagflat(*options), out=False)
        for name in ("tril", "triu"):
            check(script, name, [cube, *options], getattr(cube, name)(*options), in_place=True)
    for options in ([], [1], [-1, 1, 2]):
        check(script, "diagonal", [cube, *options], cube.diagonal(*options), out=False)
    check(script, "trace", [X], X.trace(), out=False)
    for dims in (0, [1, 2]):
        check(script, "Flip", [cube, dims], cube.flip(dims), out=False)
    for options in ([1], [-1, 2], [[2, 1], [1, 2]]):
        check(script, "roll", [cube, *options], cube.roll(*options), out=False)
    for options in ([2, 0, 1.5], [1.5, 1, 2]):
        check(script, "renorm", [X, *options], X.renorm(*options))


def cases(script):
    sorting(script)
    counting(script)
    sampling(script)
    arranging(script)
