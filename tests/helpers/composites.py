"""Compares modules that have several outputs, children or masks with twins in PyTorch."""

import torch
from oracle import Raw, q
from torch import nn


class Twin(nn.Module):
    """Named children, and a function of the twin and its inputs."""

    def __init__(self, run, children=(), **more):
        super().__init__()
        self.run = run
        for name, child in (dict(children) | more).items():
            self.add_module(name, child)

    def __getitem__(self, name):
        return self.get_submodule(str(name))

    def forward(self, *inputs):
        return self.run(self, *inputs)


def flat(result):
    if isinstance(result, tuple | list):
        return [item for part in result for item in flat(part)]
    return [result]


def bare(outputs):
    return outputs[0] if len(outputs) == 1 else outputs


def compare(script, tree, make, *inputs, run=lambda twin, *inputs: twin(*inputs)):
    """Checks names, seeded values, outputs in both modes, gradients, and every way to copy."""
    script.seed(7)
    twin = make()
    parameters = dict(twin.named_parameters())
    script.match(f"parmnames m:module {tree}", symbols(parameters))
    script.close("{return parm(m;x)}each parmnames m", list(parameters.values()))

    script.do(f"x:({';'.join(['m', *map(q, inputs)])})")
    script.seed(8)
    outputs = flat(run(twin, *inputs))
    script.do("y:forward x")
    script.close("tensor y" if len(outputs) == 1 else "vector y", bare(outputs))

    for index, output in enumerate(outputs):
        if output is not None and output.requires_grad:
            weights = torch.linspace(-1, 2, output.numel()).reshape(output.shape)
            script.seed(8)
            script.do("y:forward x")
            script.do(
                f"backward({'y' if len(outputs) == 1 else f'tensor(y;{index})'};{q(weights)})"
            )
            flat(run(twin, *inputs))[index].backward(weights)
    for name, parameter in parameters.items():
        if parameter.grad is not None:
            script.close(f"grad parm(m;{q(name)})", parameter.grad)

    twin.eval()
    expected = bare(flat(run(twin, *inputs)))
    for copy in ("m", "module state m", "module state(m;0b)", "clone m"):
        script.close(f"evaluate enlist[{copy}],1_x", expected)
        script.match(f"state[m]~state {copy}", True)
    script.match("module[m]~module module module m", True)


def symbols(names):
    return Raw(q(list(names)) if names else "(`symbol$())")
