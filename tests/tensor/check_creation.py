"""The creation modes, and sparse and complex tensors."""

import torch
from oracle import q

# The arguments after the mode, and PyTorch's call, which takes the dtype as a keyword.
MODES = [
    ("`zeros;2 3", lambda **o: torch.zeros(2, 3, **o)),
    ("`zeros;()", lambda **o: torch.zeros((), **o)),
    ("`ones;4i", lambda **o: torch.ones(4, **o)),
    ("`rand;2 3", lambda **o: torch.rand(2, 3, **o)),
    ("`randn;20", lambda **o: torch.randn(20, **o)),
    ("`full;2 2;1.5e", lambda **o: torch.full((2, 2), 1.5, **o)),
    ("`full;3;7", lambda **o: torch.full((3,), 7, **o)),
    ("`full;3;1b", lambda **o: torch.full((3,), True, **o)),
    ("`randint;9;2 3", lambda **o: torch.randint(9, (2, 3), **o)),
    ("`randint;-4;9;5", lambda **o: torch.randint(-4, 9, (5,), **o)),
    ("`randperm;7", lambda **o: torch.randperm(7, **o)),
    ("`eye;3", lambda **o: torch.eye(3, **o)),
    ("`eye;2;4", lambda **o: torch.eye(2, 4, **o)),
    ("`arange;5", lambda **o: torch.arange(5, **o)),
    ("`arange;2;5i", lambda **o: torch.arange(2, 5, **o)),
    ("`arange;1;-2;-.5", lambda **o: torch.arange(1, -2, -0.5, **o)),
    ("`range;1;4", lambda **o: torch.arange(1.0, 5, **o)),
    ("`range;0;6;2", lambda **o: torch.arange(0.0, 7, 2, **o)),
    ("`linspace;0;1", lambda **o: torch.linspace(0, 1, 100, **o)),
    ("`linspace;-1.;3;5", lambda **o: torch.linspace(-1, 3, 5, **o)),
    ("`logspace;0;1", lambda **o: torch.logspace(0, 1, 100, **o)),
    ("`logspace;1;2;4;2", lambda **o: torch.logspace(1, 2, 4, 2, **o)),
]

LIKE = [
    ("`zeros;t", torch.zeros_like),
    ("`ones;t", torch.ones_like),
    ("`rand;t", torch.rand_like),
    ("`randn;t", torch.randn_like),
    ("`full;t;3", lambda t, **o: torch.full(t.shape, 3, **o)),
    ("`full;t;1b", lambda t, **o: torch.full(t.shape, True, **o)),
    ("`randint;t;9", lambda t, **o: torch.randint_like(t, 9, **o)),
    ("`randint;t;4;9", lambda t, **o: torch.randint_like(t, 4, 9, **o)),
]


def modes(script):
    script.do("out:tensor 0#0f")
    for arguments, make in MODES:
        script.seed(1)
        script.close(f"tensor tensor({arguments})", make())
        script.close(f"tensor tensor({arguments};`double`grad)", make(dtype=torch.float64))
        script.close(f"tensor({arguments};out); tensor out", make(dtype=torch.float64))
    t = torch.zeros(2, 3, dtype=torch.float64)
    script.do(f"t:tensor {q(t)}")
    for arguments, make in LIKE:
        script.close(f"tensor tensor({arguments})", make(t))
        script.close(f"tensor tensor({arguments};`float)", make(t, dtype=torch.float32))
    script.match("(size;dtype)@\\:tensor(`empty;2 3;`int)", [[2, 3], "int"])
    script.match("(size;dtype)@\\:tensor(`empty;t)", [[2, 3], "double"])
    script.match("tensor tensor(`arange;0;2;.5;`long)", torch.arange(0, 2, 0.5).long())


def complex_tensors(script):
    re, im = torch.tensor([1.0, 2, 3]), torch.tensor([-1.0, 0, 2])
    z = torch.complex(re, im)
    script.let(re=re, im=im)
    for arguments in ("re;im", "(re;im)", "(re;im);1b", "flip(re;im);0b", "1 2 3;-1 0 2"):
        script.match(f"tensor tensor(`complex;{arguments})", z)
        script.match(f"tensor tensor(`complex;{arguments};`cdouble)", z.to(torch.complex128))
        script.match(f"z:tensor(();`cfloat); tensor(`complex;{arguments};z); tensor z", z)
    script.match("gradient tensor(`complex;re;im;`grad)", "grad")
    script.match("(real z;imag z;isreal z)", [z.real, z.imag, z.isreal()])
    script.match("tensor real enlist z", z.real)
    script.match("tensor imag enlist z", z.imag)
    script.match("tensor isreal enlist z", z.isreal())
    script.match("imag sparse z", z.imag)
    script.match("tensor(z;0b;2 0)", torch.view_as_real(z[[2, 0]]))
    script.match("tensor(z;1b;0;1)", z[1])


def sparse_tensors(script):
    i, v = torch.tensor([[2, 0, 2], [1, 3, 1]]), torch.tensor([1.0, 2, 4])
    script.let(i=i, v=v)
    s = torch.sparse_coo_tensor(i, v, (4, 5), check_invariants=True)
    script.match("tensor tensor(`sparse;i;v)", s.to_dense()[:3, :4])
    script.match("tensor tensor(`sparse;i;v;4 5;`long)", s.long())
    script.match("tensor tensor(`sparse;2 1#1 2;3)", [[0, 0, 0], [0, 0, 3]])
    script.match("(layout;tensor)@\\:tensor(`sparse;2 3)", ["sparse", torch.zeros(2, 3)])
    script.match("nnz tensor(`zeros;1000000 1000000;`sparse)", 0)
    script.do("s:tensor(`sparse;i;v;4 5)")
    script.match("(indices s;values s;coalesced s;nnz s)", [i, v, False, 3])
    script.match("(tensor indices enlist s;tensor values enlist s)", [i, v])
    s = s.coalesce()
    script.match("coalesce s; (indices s;values s;coalesced s)", [s.indices(), s.values(), True])
    script.match("(layout;tensor)@\\:dense s", ["strided", s.to_dense()])
    x = torch.arange(20.0).reshape(4, 5)
    script.match(f"tensor sparse({q(x)};s)", x.sparse_mask(s))
    x = s.to_dense()
    script.let(x=x)
    for arguments, made in [("x", x.to_sparse()), ("(x;1)", x.to_sparse(1))]:
        expected = [made.indices(), made.values(), made.sparse_dim(), made.dense_dim()]
        script.match(f"(indices;values;sparsedim;densedim)@\\:sparse {arguments}", expected)
        script.match(f"sparseindex {arguments}", made.indices())
    script.match("tensor sparseindex tensor x", x.nonzero().t())


def cases(script):
    modes(script)
    complex_tensors(script)
    sparse_tensors(script)
