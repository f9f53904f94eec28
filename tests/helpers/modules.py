"""Compares a Kiln module with its PyTorch twin."""

import torch
from oracle import q


class Formula(torch.nn.Module):
    """The twin of a module without parameters. The function is also told the training mode."""

    def __init__(self, function, modal=False):
        super().__init__()
        self.function = function
        self.modal = modal

    def forward(self, *inputs):
        return self.function(*inputs, self.training) if self.modal else self.function(*inputs)


def compare_module(script, tree, make, *inputs):
    """Checks names, seeded initial values, gradients, and outputs in both modes.

    `tree` is q source for the argument of `module`; `make` builds the twin.
    """
    script.seed(7)
    script.do(f"m:module {tree}")
    twin = make()
    parameters = dict(twin.named_parameters())
    script.match("string parmnames m", [q_string(name) for name in parameters])
    script.close("{return parm(m;x)}each parmnames m", list(parameters.values()))

    script.let(inputs=inputs)
    script.do("x:{tensor$[8h=abs type(raze/)x;(x;`grad);x]}each inputs")
    leaves = [x.clone().requires_grad_(x.dtype == torch.float32) for x in inputs]
    script.seed(8)
    output = twin(*(leaf.clone() for leaf in leaves))
    script.close("tensor y:forward enlist[m],{mul(x;1)}each x", output)

    if output.requires_grad:
        weights = torch.linspace(-1, 2, output.numel()).reshape(output.shape)
        output.backward(weights)
        script.do(f"backward(y;{q(weights)})")
        script.close("grad each x", [leaf.grad for leaf in leaves])
        script.close("{grad parm(m;x)}each parmnames m", [p.grad for p in parameters.values()])

    script.do("copy:module state m")
    script.match("state[copy]~state m", True)
    script.match("module[m]~module module module(m;0b)", True)
    twin.eval()
    for name in ("m", "copy"):
        script.seed(9)
        expected = twin(*(x.clone() for x in inputs))
        script.close(f"evaluate enlist[{name}],tensor each inputs", expected)


def q_string(text):
    return torch.tensor(list(text.encode()), dtype=torch.int8)
