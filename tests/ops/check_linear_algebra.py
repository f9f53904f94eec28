"""Products, factorizations and solvers."""

import torch
from forms import NAN, check, handle
from oracle import Raw, q
from torch import linalg


def random(*sizes):
    return torch.randn(sizes, dtype=torch.float64)


def products(script):
    u, v, a, b = random(3), random(3), random(2, 3), random(3, 4)
    left, right = random(5, 2, 3), random(5, 3, 4)
    for name, x, y in (
        ("dot", u, v),
        ("mv", a, v),
        ("mm", a, b),
        ("bmm", left, right),
        ("matmul", left, b),
        ("matmul", u, v),
        ("outer", u, v),
    ):
        check(script, name, [x, y], getattr(torch, name)(x, y))
    check(script, "mmt", [a, b.T], a @ b)
    check(script, "mtm", [a.T, b], a @ b)
    for name, *data in (
        ("addmv", random(2), a, v),
        ("addmm", random(4), a, b),
        ("addbmm", random(2, 4), left, right),
        ("baddbmm", random(5, 2, 4), left, right),
        ("addr", random(3, 3), u, v),
    ):
        function = getattr(torch, name)
        check(script, name, data, function(*data))
        check(script, name, [*data, 2], function(*data, beta=2))
        check(script, name, [*data, 2, 0.5], function(*data, beta=2, alpha=0.5))
    s, t = random(3, 3), random(3, 3)
    check(script, "Cross", [s, t], linalg.cross(s, t))
    check(script, "Cross", [s, t, 0], linalg.cross(s, t, dim=0))
    for n in (0, 3, -2):
        check(script, "power", [s, n], linalg.matrix_power(s, n))
    check(script, "householder", [b.T, u], linalg.householder_product(b.T, u))
    check(script, "tensordot", [left, left[0]], torch.tensordot(left, left[0]), out=False)
    for n in (0, 1):
        check(script, "tensordot", [a, b, n], torch.tensordot(a, b, n), out=False)
    expected = torch.tensordot(left, right, ([0, 2], [0, 1]))
    check(script, "tensordot", [left, right, [0, 2], [0, 1]], expected, out=False)
    for chain in ([s, t], [a, s, b], [u, s, t, v]):
        check(script, "multidot", chain, linalg.multi_dot(chain), out=False)
        vector = f"vector({';'.join(map(handle, chain))})"
        script.close(f"return multidot {vector}", linalg.multi_dot(chain))


def inverses(script):
    square, tall = random(2, 3, 3), random(4, 3)
    for name in ("det", "logdet", "slogdet"):
        check(script, name, [square], getattr(torch, name)(square), out=False)
    script.close(f"slogdet {q(square[0])}", tuple(square[0].slogdet()))
    check(script, "inverse", [square], square.inverse())
    # Not symmetric, and with a small singular value, so that each option changes the result.
    lopsided = torch.tensor([[4.0, 3.0, 0], [0, 1.0, 0], [0, 0, 0.01]], dtype=torch.float64)
    for name, function in (("pinverse", linalg.pinv), ("mrank", linalg.matrix_rank)):
        check(script, name, [tall], function(tall))
        check(script, name, [lopsided, 0.1], function(lopsided, atol=0.1))
        check(script, name, [lopsided, NAN, 0.2], function(lopsided, rtol=0.2))
        expected = function(lopsided, atol=0.9, rtol=0.0, hermitian=True)
        check(script, name, [lopsided, 0.9, 0.0, True], expected)


def factorizations(script):
    square, tall = random(3, 3), random(4, 3)
    positive = square @ square.T + torch.eye(3)
    for options in ([], [True]):
        upper = bool(options)
        factor = linalg.cholesky(positive, upper=upper)
        check(script, "chol", [positive, *options], factor)
        check(script, "cholx", [positive, *options], linalg.cholesky_ex(positive, upper=upper))
        check(script, "cholinverse", [factor, *options], factor.cholesky_inverse(upper))
        check(script, "cholsolve", [tall.T, factor, *options], tall.T.cholesky_solve(factor, upper))
        triangle = "U" if upper else "L"
        check(script, "eigh", [square, *options], linalg.eigh(square, triangle))
        check(script, "eigvalsh", [square, *options], linalg.eigvalsh(square, triangle))
    script.close(f"last cholx {q(-positive)}", linalg.cholesky_ex(-positive).info)
    script.fails(f"cholx({q(-positive)};0b;1b)", "cholx: *not positive-definite*")
    check(script, "eig", [square], linalg.eig(square))
    check(script, "eigvals", [square], linalg.eigvals(square))
    for options in ([], ["reduced"], ["complete"], ["r"]):
        check(script, "qr", [tall, *options], linalg.qr(tall, *options))
    check(script, "svd", [tall], linalg.svd(tall))
    check(script, "svd", [tall, False, Raw("`")], linalg.svd(tall, False))
    check(script, "svdvals", [tall], linalg.svdvals(tall))
    check(script, "svdvals", [tall, Raw("`")], linalg.svdvals(tall))


def lu(script):
    square, b = random(2, 3, 3), random(2, 3, 2)
    factors = linalg.lu_factor(square)
    for options in ([], [True]):
        check(script, "lu", [square, *options], factors)
    for options in ([], [True, True]):
        check(script, "lux", [square, *options], linalg.lu_factor_ex(square))
    script.fails("lux(2 2#0f;1b;1b)", "lux: *zero*")
    for options in ([], [False], [True, False]):
        expected = tuple(torch.lu_unpack(*factors, *options))
        check(script, "lun", [*factors, *options], expected)
        tail = "".join(f";{q(option)}" for option in options)
        script.close(f"lun(lu {q(square)}{tail})", expected)
        script.close(f"return lun(lu {handle(square)}{tail})", expected)
        script.close(f"lun(lu {handle(square)}{tail};v:vector()); return v", expected)
    solution = linalg.lu_solve(*factors, b)
    check(script, "lusolve", [b, *factors], solution)
    check(script, "lusolve", [b, factors.LU, factors.pivots.long()], solution)
    check(script, "lusolve", [b, tuple(factors)], solution)
    script.close(f"return lusolve({q(b)};lu {handle(square)})", solution)
    script.close(f"lusolve({q(b)};lu {handle(square)};t:tensor 0#0f); return t", solution)


def solvers(script):
    a, b, tall, observed = random(3, 3), random(3, 3), random(5, 3), random(5, 2)
    check(script, "solve", [a, b], linalg.solve(a, b))
    check(script, "solve", [a, b[0]], linalg.solve(a, b[0]))
    check(script, "solve", [a, b, False], linalg.solve(a, b, left=False))
    for flags in ([True], [False], [True, False], [False, True, True]):
        named = dict(zip(("upper", "left", "unitriangular"), flags, strict=False))
        check(script, "trisolve", [a, b, *flags], linalg.solve_triangular(a, b, **named))
    for options, named in (
        ([], {}),
        (["gels"], {"driver": "gels"}),
        ([NAN, "gelss"], {"driver": "gelss"}),
        ([0.7, "gelsd"], {"rcond": 0.7, "driver": "gelsd"}),
    ):
        check(script, "lstsq", [tall, observed, *options], linalg.lstsq(tall, observed, **named))


def cases(script):
    products(script)
    inverses(script)
    factorizations(script)
    lu(script)
    solvers(script)
