"""Writes q scripts whose expected values are computed by PyTorch, and runs them.

Each other file in this folder has a function `cases(script)`.
Usage: oracle.py RUNNER NAME [mutate], from the tests folder. See mutate.q for the last.
"""

import importlib
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

SUFFIXES = {
    torch.int16: "h",
    torch.int32: "i",
    torch.int64: "j",
    torch.float32: "e",
    torch.float64: "f",
}


class Raw(str):
    """q source, where a plain string would become a symbol."""


def number(value):
    if math.isnan(value):
        return "0N"
    if math.isinf(value):
        return "0W" if value > 0 else "-0W"
    return repr(value)


def flat_list(tensor):
    items = tensor.flatten().tolist()
    if tensor.dtype in SUFFIXES:
        suffix = SUFFIXES[tensor.dtype]
        return " ".join(map(number, items or [0])) + suffix
    if tensor.dtype == torch.bool:
        return "".join(str(int(item)) for item in items or [0]) + "b"
    octets = "0x" + "".join(f"{item & 255:02x}" for item in items or [0])
    return octets if tensor.dtype == torch.uint8 else f'"c"${octets}'


def array(tensor):
    tensor = tensor.detach().to_dense().resolve_conj()
    if tensor.is_complex():
        tensor = torch.stack([tensor.real, tensor.imag])
    if tensor.dtype in (torch.float16, torch.bfloat16):
        tensor = tensor.float()
    if tensor.dim() == 0:
        return f"({flat_list(tensor)})"
    if tensor.dim() > 1 and tensor.numel() == 0:
        return q(list(tensor))
    return f"({' '.join(map(str, tensor.shape))}#{flat_list(tensor)})"


def q(value):
    """The q literal for a Python value. Lists and tuples become general lists, as q allows."""
    if isinstance(value, Raw):
        return value
    if isinstance(value, torch.Tensor):
        return array(value)
    if value is None:
        return "(::)"
    if isinstance(value, str):
        return f'(`$"{value}")'
    if isinstance(value, bool | int):
        return array(torch.tensor(value))
    if isinstance(value, float):
        return array(torch.tensor(value, dtype=torch.float64))
    if isinstance(value, dict):
        keys = q(list(value)) if value else "(`symbol$())"
        return f"({keys}!{q(list(value.values()))})"
    items = [q(item) for item in value]
    return f"(enlist {items[0]})" if len(items) == 1 else f"({';'.join(items)})"


def quoted(code):
    return '"' + code.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Script:
    def __init__(self):
        self.lines = []

    def do(self, code):
        """Runs q code for its effect."""
        self.lines.append(f"{code};")

    def let(self, **values):
        """Sets q globals to Python values."""
        for name, value in values.items():
            self.do(f"{name}:{q(value)}")

    def seed(self, seed):
        """Seeds both sides."""
        torch.manual_seed(seed)
        self.do(f"seed {seed}")

    def close(self, code, expected):
        """The code gives this value, in shape and type, up to rounding."""
        self.do(f".check.close[{quoted(code)};{q(expected)}]")

    def match(self, code, expected):
        self.do(f".check.match[{quoted(code)};{q(expected)}]")

    def fails(self, code, pattern):
        self.do(f".check.fails[{quoted(code)};{quoted(pattern)}]")


def comparison(path):
    sys.path.insert(0, str(Path(path).parent))
    return importlib.import_module(Path(path).stem)


def statements(path):
    torch.manual_seed(0)
    script = Script()
    comparison(path).cases(script)
    return script.lines


def run(runner, entry, lines):
    with tempfile.NamedTemporaryFile("w", suffix=".q") as file:
        file.write("\n".join([r"\l helpers/library.q", *lines, ""]))
        file.flush()
        result = subprocess.run(
            [runner, file.name, entry],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
    print(entry, result.stdout, sep=": ", end="")
    if result.returncode != 0 or not result.stdout.endswith(" passed, 0 failed\n"):
        sys.exit(f"the runner ended with status {result.returncode}")


def main(runner, name, mode="check"):
    part = getattr(comparison(name), "OPTIONAL_PART", None)
    if part in os.environ.get("KILN_LEFT_OUT", "").split():
        print(f"skipped: built without {part}")
        sys.exit(77)
    lines = statements(name)
    if mode != "mutate" and os.environ.get("KILN_DEVICE"):
        # TF32, which cuDNN uses by default, has too few digits for these checks.
        os.environ["NVIDIA_TF32_OVERRIDE"] = "0"
        lines.insert(0, r"\l helpers/device.q")
    if mode == "mutate":
        trapped = [f".check.attempt {quoted(line)};" for line in lines]
        run(runner, "api", [r"\l helpers/mutate.q", *trapped, ".mutate.done[]"])
    else:
        for entry in ("fns", "api"):
            run(runner, entry, [*lines, ".check.done[]"])


if __name__ == "__main__":
    # The cases import this file by name, and must see the same classes.
    importlib.import_module("oracle").main(*sys.argv[1:])
