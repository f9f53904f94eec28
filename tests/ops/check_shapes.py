"""Shape functions, joining, attributes and conversions."""

import torch
from oracle import q

X = torch.arange(24.0).reshape(2, 1, 3, 4)

SHAPES = [
    ("reshape(x;4 -1)", X.reshape(4, -1)),
    ("reshape(x;example)", X.reshape(6, 4)),
    ("View(x;2 12i)", X.view(2, 12)),
    ("View(x;example)", X.view(6, 4)),
    ("expand(x;-1 2 3 4)", X.expand(-1, 2, 3, 4)),
    ("expand(x;tensor(`ones;2 5 3 4))", X.expand(2, 5, 3, 4)),
    ("permute(x;3 0 2 1)", X.permute(3, 0, 2, 1)),
    ("index(x;-1;-2)", X.select(-1, -2)),
    ("index(x;2;2 0)", X[:, :, [2, 0]]),
    ("index(x;3;tensor 1 1i)", X[..., [1, 1]]),
    ("narrow(x;3;1;2)", X.narrow(3, 1, 2)),
    ("squeeze x", X.squeeze()),
    ("squeeze(x;0)", X.squeeze(0)),
    ("squeeze(x;0N)", X.squeeze()),
    ("unsqueeze(x;-1)", X.unsqueeze(-1)),
    ("transpose(x;0;3)", X.transpose(0, 3)),
    ("transpose reshape(x;6 4)", X.reshape(6, 4).t()),
    ("cat(x;x)", torch.cat([X, X])),
    ("cat enlist(x;x;x)", torch.cat([X, X, X])),
    ("cat((x;x);2)", torch.cat([X, X], 2)),
    ("stack(x;x)", torch.stack([X, X])),
    ("stack((x;x);-1)", torch.stack([X, X], -1)),
]

IN_PLACE = [
    ("squeeze(t;1b)", X.squeeze()),
    ("squeeze(t;1;1b)", X.squeeze(1)),
    ("unsqueeze(t;0;1b)", X.unsqueeze(0)),
    ("transpose(t;2;3;1b)", X.transpose(2, 3)),
    ("resize(t;6 -1); transpose(t;1b)", X.reshape(6, 4).t()),
    ("resize(t;example)", X.reshape(6, 4)),
    ("resize(t;2 2)", X.clone().resize_(2, 2)),
    ("resize(t;26)", torch.cat([X.flatten(), torch.zeros(2)])),
    ("reset(t;4;2 3)", X.as_strided((2, 3), (3, 1), 4)),
    ("reset(t;1;2 3;1 5); reset(t;9)", X.as_strided((2, 3), (1, 5), 9)),
    ("amend(t;1 2 3 4)", X.clone().copy_(torch.tensor([1, 2, 3, 4]))),
    ("cat((1 2e;tensor 3 4e);0;t)", torch.tensor([1.0, 2, 3, 4])),
    ("stack((tensor 1 2;3 4);t)", torch.tensor([[1.0, 2], [3, 4]])),
    ("stack(vector(1 2;3 4);1;t)", torch.tensor([[1.0, 3], [2, 4]])),
    ("to(t;`int)", X.int()),
    ("to(t;tensor 1.;1b)", X.double()),
]

ATTRIBUTES = {
    "dim": torch.Tensor.dim,
    "densedim": torch.Tensor.dense_dim,
    "sparsedim": torch.Tensor.sparse_dim,
    "nnz": lambda t: int(t.count_nonzero()),
    "numel": torch.Tensor.numel,
    "elements": lambda t: t.untyped_storage().nbytes() // t.element_size(),
    "itemsize": torch.Tensor.element_size,
    "offset": torch.Tensor.storage_offset,
    "size": lambda t: list(t.shape),
    "stride": lambda t: list(t.stride()),
    "contiguous": torch.Tensor.is_contiguous,
    "leaf": lambda t: t.is_leaf,
    "pinned": lambda t: False,
    "sparseflag": lambda t: t.is_sparse,
    "gradflag": lambda t: t.requires_grad,
    "gradfn": lambda t: t.grad_fn.name() if t.grad_fn else "",
    "device": lambda t: str(t.device),
}


def shapes(script):
    script.let(a=X)
    script.do("example:tensor(`zeros;6 4)")
    for code, expected in SHAPES:
        script.match(f"x:a; {code}", expected)
        script.match(f"x:tensor a; tensor {code}", expected)
    for code, expected in IN_PLACE:
        script.match(f"t:tensor a; {code}; tensor t", expected)
    script.match("resize(a;2 3)", X.clone().resize_(2, 3))
    script.match("tensor cat vector(a;a)", torch.cat([X, X]))
    script.match("vector narrow(vector(a;1 2 3);0;1;1)", [X[1:], torch.tensor([2])])


def attributes(script):
    tensors = [X.transpose(0, 3), X.int()[1], X.clone().requires_grad_().exp()]
    script.do("ts:(transpose(tensor a;0;3);index(tensor(a;`int);0;1);Exp tensor(a;`grad))")
    script.do("v:vector addref each ts; d:dict(`p`q`r;addref each ts)")
    for name, read in ATTRIBUTES.items():
        expected = [read(t) for t in tensors]
        script.match(f"{name} each ts", expected)
        script.match(f"{name} v", expected)
        script.match(f"{name} d", dict(zip("pqr", expected, strict=True)))
    last = X.repeat(1, 2, 1, 1).contiguous(memory_format=torch.channels_last)
    script.do(f"t:copyto(tensor {q(last)};`channel2d)")
    script.match(
        "(memory t;stride t;contiguous t;contiguous(t;`channel2d);tensor t)",
        ["channel2d", list(last.stride()), False, True, last],
    )


def grid(images, rows, columns, pad, value):
    """Pads each image above and to the left, tiles them, and pads the other two sides."""
    cells = [torch.nn.functional.pad(image, (pad, 0, pad, 0), value=value) for image in images]
    cells += [torch.full_like(cells[0], value)] * (rows * columns)
    lines = [torch.cat(cells[r * columns : (r + 1) * columns], 2) for r in range(rows)]
    return torch.nn.functional.pad(torch.cat(lines, 1), (0, pad, 0, pad), value=value)


def grids(script):
    images = torch.randint(1, 9, (5, 3, 2, 3))
    script.let(images=images)
    script.match("makegrid(images;2;3)", grid(images, 2, 3, 2, 0))
    script.match("tensor makegrid(tensor images;2;2;1;9)", grid(images, 2, 2, 1, 9))
    script.match("makegrid(images;2)", grid(images, 2, 3, 2, 0))
    script.match("makegrid(images;0N;2;0)", grid(images, 3, 2, 0, 0))
    script.match("makegrid images[;0]", grid(images[:, [0, 0, 0]], 1, 5, 2, 0))


def cases(script):
    shapes(script)
    attributes(script)
    grids(script)
    major, minor, patch = map(int, torch.__version__.split("+")[0].split(".")[:3])
    script.close("version[]", major + minor / 100 + patch / 10000)
    script.match("`$version()", f"{major}.{minor}.{patch}")
