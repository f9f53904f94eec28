"""Tensors in and out, creation modes and autograd."""

import torch

DTYPES = {
    "bool": torch.bool,
    "byte": torch.uint8,
    "char": torch.int8,
    "short": torch.int16,
    "int": torch.int32,
    "long": torch.int64,
    "half": torch.float16,
    "float": torch.float32,
    "double": torch.float64,
    "cfloat": torch.complex64,
    "cdouble": torch.complex128,
}
Q_TYPES = ["bool", "byte", "char", "short", "int", "long", "float", "double"]


def conversions(script):
    values = torch.tensor([[0, 1.75, 2.25], [3.5, 100.1, 127]], dtype=torch.float64)
    for source in Q_TYPES:
        x = values.to(DTYPES[source])
        script.let(x=x, atom=x[1, 1])
        script.match("tensor tensor x", x)
        script.match("tensor tensor atom", x[1, 1])
        script.match("dtype tensor x", source)
        for target, dtype in DTYPES.items():
            script.match(f"tensor tensor(x;`{target})", x.to(dtype))
            script.match(f"dtype tensor(x;`{target})", target)


def reading(script):
    x = torch.arange(24).reshape(2, 3, 4)
    script.let(x=x)
    script.do("t:tensor x")
    script.match("size t", list(x.shape))
    script.match("dim t", x.dim())
    script.match("tensor(t;1)", x[1])
    script.match("tensor(t;-1;3)", x[..., 3])
    script.match("tensor(t;1;2 0)", x[:, [2, 0]])
    script.match("tensor(tensor(x;`cfloat);0b)", torch.view_as_real(x.to(torch.complex64)))
    script.match("tensor tensor(x;`sparse)", x)


def modes(script):
    for mode in ("ones", "zeros", "rand", "randn"):
        script.seed(1)
        make = getattr(torch, mode)
        script.match(f"tensor tensor(`{mode};2 3)", make(2, 3))
        script.match(f"tensor tensor(`{mode};5;`double)", make(5, dtype=torch.float64))


def autograd(script):
    x = torch.randn(3, 2, requires_grad=True)
    w = torch.randn(2, requires_grad=True)
    script.let(x=x, w=w)
    script.do("x:tensor(x;`grad); w:tensor(w;`grad); y:tanh mv(x;w); z:Sum mul(y;y)")
    y = torch.tanh(x @ w)
    (y * y).sum().backward(retain_graph=True)
    script.close("backward(z;`retain); (grad x;grad w)", [x.grad, w.grad])
    y.backward(torch.tensor([1.0, 2, 3]), retain_graph=True)
    script.close("backward(y;1 2 3e;`retain); tensor grad enlist w", w.grad)
    script.close("zerograd w; grad w", torch.zeros(2))
    script.match("nograd w; grad w", None)
    script.match("gradient each(y;detach y)", ["grad", "nograd"])

    x = torch.tensor(2.0, requires_grad=True)
    (first,) = torch.autograd.grad(x**3, x, create_graph=True)
    script.do("x:tensor(2e;`grad); backward(pow(x;3);`create); g:grad enlist x; nograd x")
    script.close("backward g; grad x", torch.autograd.grad(first, x)[0])


def cases(script):
    conversions(script)
    reading(script)
    modes(script)
    autograd(script)
