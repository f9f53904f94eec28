"""Arithmetic and comparison, item by item."""

import torch
from forms import INF, NAN, WHOLE, V, X, Y, check
from oracle import q

# Their domains differ, and a result outside one must be null on both sides.
SPREAD = torch.tensor([[-2.5, -0.75, 0.125], [0.5, 1.5, 3.25]], dtype=torch.float64)
UNARY = """Abs Acos Asin Atan Cos Exp Floor Log Neg Reciprocal Sin Sqrt Tan ceil cosh digamma erf
    erfc erfinv expm1 frac lgamma log10 log1p log2 round rsqrt sgn sigmoid sign sinh tanh trunc"""
BINARY = "mul Div pow atan2 fmod remainder eq ge gt le lt ne"
COMPLEX = torch.complex(X, -Y)


def unary(script):
    for name in UNARY.split():
        check(script, name, [SPREAD], getattr(torch, name.lower())(SPREAD), in_place=True)
    check(script, "Not", [WHOLE - 3], torch.logical_not(WHOLE - 3), in_place=True)
    check(script, "bitwisenot", [WHOLE], ~WHOLE, in_place=True)
    for x in (SPREAD, COMPLEX):
        check(script, "angle", [x], torch.angle(x))
    check(script, "Abs", [COMPLEX], COMPLEX.abs())
    check(script, "sgn", [COMPLEX], COMPLEX.sgn())
    check(script, "Sqrt", [WHOLE], WHOLE.sqrt())
    script.close("Neg(t:tensor 1 2;()); return t", torch.tensor([-1, -2]))
    script.close("Neg(t:tensor 1 2;[]); return t", torch.tensor([-1, -2]))
    odd = torch.tensor([0, NAN, -INF, INF])
    for name in ("finite", "inf", "nan", "neginf", "posinf"):
        check(script, name, [odd], getattr(torch, "is" + name)(odd), out=False)
    check(script, "mvlgamma", [X + 1, 2], torch.mvlgamma(X + 1, 2))
    check(script, "clamp", [X, 0.5, 1.25], X.clamp(0.5, 1.25))
    check(script, "clamp", [WHOLE, NAN, 2], WHOLE.clamp(max=2))
    check(script, "clamp", [WHOLE, 0, NAN], WHOLE.clamp(min=0))
    script.close(f"clamp({q(WHOLE)};0N;2.5)", WHOLE.clamp(max=2.5))


def binary(script):
    for y in (Y, V, 1.5, 2):
        for name in BINARY.split():
            other = torch.as_tensor(y) if name == "atan2" else y
            check(script, name, [X, y], getattr(torch, name.lower())(X, other), in_place=True)
        check(script, "fpow", [X.double(), y], torch.float_power(X, y), in_place=True)
        check(script, "add", [X, y], X + y)
        check(script, "add", [X, y, -2], torch.add(X, y, alpha=-2))
    holed = torch.tensor([[NAN, 1.0, 2.0], [1.0, NAN, 0.0]])
    for name in ("maximum", "minimum", "fmax", "fmin"):
        for y in (Y, 1.5):
            check(script, name, [holed, y], getattr(torch, name)(holed, torch.as_tensor(y)))
    for name in ("fmod", "remainder"):
        for y in (3, -3, -1, torch.tensor([2, -1, -4, 5])):
            check(script, name, [WHOLE, y], getattr(torch, name)(WHOLE, y), in_place=True)
        check(script, name, [WHOLE.byte(), 255], getattr(torch, name)(WHOLE.byte(), 255))
    for y in (WHOLE - 2, True):
        expected = torch.logical_xor(WHOLE - 3, torch.as_tensor(y))
        check(script, "xor", [WHOLE - 3, y], expected, in_place=True)
    check(script, "pow", [2.0, X], 2.0**X)
    check(script, "fpow", [2, X], torch.float_power(2, X))
    check(script, "Div", [WHOLE, 2], WHOLE / 2)

    # An atom promotes as a Python number does.
    ints = WHOLE.int()
    check(script, "mul", [ints, 2.5], ints * 2.5)
    check(script, "mul", [ints, 2], ints * 2)
    check(script, "mul", [2.0, X], 2.0 * X)
    script.match("add 1 2", torch.add(torch.tensor(1), torch.tensor(2)))


def ternary(script):
    for name in ("addcdiv", "addcmul"):
        check(script, name, [X, Y, V], getattr(torch, name)(X, Y, V))
        check(script, name, [X, Y, V, 0.5], getattr(torch, name)(X, Y, V, value=0.5))
    for weight in (0.25, V):
        check(script, "lerp", [X, Y, weight], torch.lerp(X, Y, weight))
    check(script, "lerp", [X, 3.0, 0.25], torch.lerp(X, torch.tensor(3.0), 0.25))


def comparisons(script):
    x = torch.tensor([1.0, 2.0, 3.0, NAN], dtype=torch.float64)
    y = x + torch.tensor([0, 1e-6, 1e-3, 0])
    for options, named in (
        ([], {}),
        ([1e-2], {"rtol": 1e-2}),
        ([0.0, 1e-4], {"rtol": 0, "atol": 1e-4}),
        ([True], {"equal_nan": True}),
        ([0.0, 1e-2, True], {"rtol": 0, "atol": 1e-2, "equal_nan": True}),
    ):
        check(script, "close", [x, y, *options], torch.isclose(x, y, **named), out=False)
        tail = "".join(f";{q(option)}" for option in options)
        for first in (q(x), f"tensor{q(x)}"):
            script.match(f"allclose({first};{q(y)}{tail})", torch.allclose(x, y, **named))
    check(script, "close", [X, 1.5], torch.isclose(X, torch.tensor(1.5)), out=False)
    for y in (X, Y, X.flatten()):
        for first in (q(X), f"tensor{q(X)}"):
            script.match(f"equal({first};{q(y)})", torch.equal(X, y))


def cases(script):
    unary(script)
    binary(script)
    ternary(script)
    comparisons(script)
