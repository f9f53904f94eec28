"""Calls a math function in each of its forms: on arrays, on handles, into outputs and in place."""

import torch
from oracle import q

X = torch.tensor([[0.25, 1.5, 0.75], [2.0, 0.5, 1.25]])
Y = torch.tensor([[0.5, 1.5, 0.25], [3.0, 0.125, 1.25]])
V = torch.tensor([1.0, -2.0, 0.5])
WHOLE = torch.tensor([[3, -1, 3, 7], [2, 2, -5, 4]])
NAN = float("nan")
INF = float("inf")


def check(script, name, arguments, expected, *, out=True, in_place=False, seed=None):
    """Tensors among the arguments are the function's data. A tuple is several results."""
    arrays = [q(argument) for argument in arguments]
    handles = [
        handle(argument) if isinstance(argument, torch.Tensor) else q(argument)
        for argument in arguments
    ]
    several = isinstance(expected, tuple)
    expected = tuple(expected) if several else expected
    call = name if seed is None else f"seed {seed}; {name}"
    # q has no complex arrays.
    if not any(isinstance(item, torch.Tensor) and item.is_complex() for item in arguments):
        script.close(f"{call}({';'.join(arrays)})", expected)
    else:
        arrays = handles
    read = name if seed is None else f"{{seed {seed}; {name} x}}"
    script.close(f"return {read}({';'.join(handles)})", expected)
    if out and several:
        script.close(f"{call}({';'.join(arrays)};v:vector()); return v", expected)
        reuse = f"v:vector({';'.join(map(empty_like, expected))})"
        script.close(f"{reuse}; {call}({';'.join(handles)};v); return v", expected)
    elif out:
        script.close(f"{call}({';'.join(arrays)};t:{empty_like(expected)}); return t", expected)
    if in_place:
        changed = expected.to(arguments[0].dtype)
        script.close(f"{call}(t:{';'.join(handles)};::); return t", changed)
        script.close(f"{call}({';'.join(arrays)};::)", changed)


def handle(tensor):
    return f"tensor(`complex;{q(tensor)})" if tensor.is_complex() else f"tensor{q(tensor)}"


def empty_like(tensor):
    """A handle of the tensor's type and another size."""
    return handle(tensor.new_zeros(7))
