"""Records what PyTorch's named tensors did, as the q checks in ops/name_rules.q.

PyTorch removed them in 2.13, so this needs an older one: python record.py >../../ops/name_rules.q
"""

import random
import warnings

import torch

POOL = [None, None, "a", "b", "c", "d"]
CASES_OF_EACH = 14


def symbols(names):
    return "".join(f"`{name or ''}" for name in names) if names else "0#`"


def operand(rank, size=lambda: 2):
    """Every dimension has one size, so that only the names can disagree."""
    while True:
        names = [random.choice(POOL) for _ in range(rank)]
        given = [name for name in names if name]
        if len(set(given)) == len(given):
            sizes = [size() for _ in range(rank)]
            source = f"t[{' '.join(map(str, sizes))};{symbols(names)}]"
            return torch.ones(sizes, names=names), source


def dimension(tensor, index):
    """By its name if it has one, in Python and in q."""
    name = tensor.names[index]
    return (name, f"`{name}") if name else (index, str(index))


def plain(function, peer, *ranks):
    def case():
        values, sources = zip(*(operand(random.choice(rank)) for rank in ranks), strict=True)
        return f".kiln.{function}({';'.join(sources)})", lambda: peer(*values)

    return case


def by_aten(name, *ranks, in_place=False):
    def case():
        values, sources = zip(*(operand(random.choice(rank)) for rank in ranks), strict=True)
        if not in_place:
            return f".kiln.aten(`{name};{';'.join(sources)})", lambda: getattr(torch, name)(*values)
        code = f"{{.kiln.aten(`{name};x;{';'.join(sources[1:])});x}}{sources[0]}"
        return code, lambda: getattr(values[0], name)(*values[1:])

    return case


def in_place():
    (x, first), (y, second) = operand(3), operand(random.randint(1, 3))
    return f"{{.kiln.mul(x;{second};::);x}}{first}", lambda: x.mul_(y)


def into_output(function, peer):
    def case():
        (x, first), (y, second) = operand(2), operand(2)
        code = f"{{.kiln.{function}({first};{second};x);x}}t[2 2;``]"
        return code, lambda: peer(x, y, out=torch.ones(2, 2))

    return case


def reduction(function, peer, *, several=False, paired=False):
    def case():
        x, source = operand(random.randint(2, 4))
        # PyTorch takes names or indices, but not both at once.
        indices = random.sample(range(x.dim()), random.randint(1, 2) if several else 1)
        dims = [dimension(x, index)[1] for index in indices]
        keeps = random.random() < 0.5
        flags = "1b;" * (function in ("std", "variance")) + f"{keeps:d}b"
        code = f".kiln.{function}({source};({';'.join(dims)});{flags})"
        run = lambda: peer(x, indices if several else indices[0], keepdim=keeps)  # noqa: E731
        return (f"leading {code}", lambda: run()[0]) if paired else (code, run)

    return case


def on_two_dimensions(function, form, peer):
    def case():
        x, source = operand(random.randint(2, 4))
        indices = random.sample(range(x.dim()), 2)
        dims = ";".join(dimension(x, index)[1] for index in indices)
        return f".kiln.{function}({source};{form.format(dims)})", lambda: peer(x, *indices)

    return case


def expand():
    x, source = operand(random.randint(1, 3))
    return f".kiln.expand({source};2 2 2 2)", lambda: x.expand(2, 2, 2, 2)


def cat():
    (x, first), (y, second) = operand(2), operand(2)
    return f".kiln.cat(({first};{second});1)", lambda: torch.cat([x, y], 1)


def squeeze():
    x, source = operand(4, lambda: random.randint(1, 2))
    # Where the size is not 1, PyTorch squeezed nothing and lost every name.
    if random.random() < 0.5 or 1 not in x.shape:
        return f".kiln.squeeze {source}", x.squeeze
    dim, written = dimension(x, x.shape.index(1))
    return f".kiln.squeeze({source};{written})", lambda: x.squeeze(dim)


def align():
    x, source = operand(random.randint(1, 2))
    order = random.sample("abcd", random.randint(3, 4))
    return f".kiln.align({source};{symbols(order)})", lambda: x.align_to(*order)


ANY, MATRIX, BATCH, VECTOR = (1, 2, 3), (2,), (3,), (1,)
MAKERS = [
    *(plain("add", torch.add, ANY, ANY) for _ in range(3)),
    plain("lt", torch.lt, ANY, ANY),
    plain("addcmul", torch.addcmul, ANY, ANY, ANY),
    plain("Exp", torch.exp, ANY),
    plain("relu", torch.relu, ANY),
    in_place,
    into_output("add", torch.add),
    into_output("mm", torch.mm),
    reduction("Sum", torch.sum, several=True),
    reduction("mean", torch.mean, several=True),
    reduction("std", torch.std, several=True),
    reduction("logsumexp", torch.logsumexp, several=True),
    reduction("prod", torch.prod),
    reduction("Max", torch.max, paired=True),
    reduction("median", torch.median, paired=True),
    expand,
    cat,
    squeeze,
    align,
    on_two_dimensions("transpose", "{}", torch.transpose),
    on_two_dimensions("diagonal", "0;{}", lambda x, i, j: x.diagonal(0, i, j)),
    plain("dot", torch.dot, VECTOR, VECTOR),
    plain("mv", torch.mv, MATRIX, VECTOR),
    plain("mm", torch.mm, MATRIX, MATRIX),
    plain("bmm", torch.bmm, BATCH, BATCH),
    *(plain("matmul", torch.matmul, (1, 2, 3, 4), (1, 2, 3, 4)) for _ in range(4)),
    plain("addmm", torch.addmm, (1, 2), MATRIX, MATRIX),
    plain("addmv", torch.addmv, VECTOR, MATRIX, VECTOR),
    # PyTorch's own baddbmm took no names.
    plain("baddbmm", lambda x, y, z: x + y.bmm(z), ANY, BATCH, BATCH),
    by_aten("cdist", (2, 3), (2, 3)),
    by_aten("addmm_", MATRIX, MATRIX, MATRIX, in_place=True),
]


def main():
    warnings.simplefilter("ignore")
    random.seed(0)
    version = torch.__version__.split("+")[0]
    print(f"/ What PyTorch {version} did with these names. Written by helpers/names/record.py.")
    print(r"\l helpers/names/checks.q")
    lines = {}
    for make in MAKERS:
        for _ in range(CASES_OF_EACH):
            code, run = make()
            try:
                # matmul could give a name twice, which only this second check refuses.
                names = run().names
                torch.ones([1] * len(names), names=names)
                lines[code] = f'gives["{code}";{symbols(names)}]'
            except RuntimeError:
                lines[code] = f'refuses"{code}"'
    print(*lines.values(), ".check.done[]", sep="\n")


main()
