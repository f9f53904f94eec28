"""An imported module that is made from the text of its program, as a checkpoint holds it."""

import torch
from oracle import quoted

# This pins the form of the text, which every later release must read.
PROGRAM = (
    'program "onnx" 20 inputs 1 input "x" float 2 -1 3 1 0 outputs 1 output "y" float 2 -1 3 1 3 '
    "rules 0 weights 0 constants 1 constant 1 float 1 3 3 1 2.5 -3 nodes 2 "
    'node "Mul" 2 0 1 1 2 0 -1 1 node "LeakyRelu" 1 2 1 3 1 "alpha" 0 1 3 0.25 -1 1'
)


def cases(script):
    x = torch.randn(4, 3)
    script.let(x=x)
    script.do(f"m:module(`imported;{quoted(PROGRAM)})")
    expected = torch.nn.functional.leaky_relu(x * torch.tensor([1, 2.5, -3]), 0.25)
    script.close("evaluate(m;x)", expected)
    script.do("free m")
