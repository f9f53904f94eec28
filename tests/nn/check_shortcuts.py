"""The quick paths of linear and maxpool2d, at sizes on either side of each of their tiles."""

import torch
from torch.nn import functional


def linear(script, rows, width, out, bias):
    script.seed(rows)
    layer = torch.nn.Linear(width, out, bias)
    script.do(f"m:module enlist(`linear;{width};{out};{int(bias)}b)")
    x = torch.randn(rows, width, requires_grad=True)
    scale = torch.randn(rows, out) / 4
    script.let(a=x, scale=scale)
    script.do("x:tensor(a;`grad); y:forward(m;x); backward Sum mul(y;scale)")
    y = layer(x)
    (y * scale).sum().backward()
    script.close("tensor y", y)
    script.close("grad x", x.grad)
    for name, parameter in layer.named_parameters():
        script.close(f"grad parm(m;`{name})", parameter.grad)


def pooling(script, x, size, stride):
    x = x.clone().requires_grad_()
    y = functional.max_pool2d(x, size, stride)
    scale = torch.randn_like(y)
    y.backward(scale)
    script.let(a=x, scale=scale, window=torch.tensor(size), steps=torch.tensor(stride))
    script.do("x:tensor(a;`grad); y:maxpool2d(x;window;steps); backward Sum mul(y;scale)")
    script.close("tensor y", y)
    script.close("grad x", x.grad)


def cases(script):
    sizes = [(8, 1, 1), (9, 15, 17), (11, 16, 33), (13, 17, 64), (22, 65, 49), (17, 33, 130)]
    for index, (rows, width, out) in enumerate(sizes):
        linear(script, rows, width, out, bias=index != 1)

    # Ties decide where the gradient goes, and a null wins.
    x = torch.randint(-2, 3, (2, 3, 7, 9)).float()
    x[0, 0, :3, :3] = -torch.inf
    x[1, 1, 2, 2:4] = torch.nan
    for size, stride in [((2, 2), (2, 2)), ((3, 2), (1, 3)), ((7, 9), (7, 9)), ((1, 1), (2, 1))]:
        pooling(script, x, size, stride)
