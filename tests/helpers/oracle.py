"""Writes q scripts whose expected values are computed by PyTorch, and runs them.

Each check_*.py has a function `cases(script)`. From the tests folder, `oracle.py RUNNER FILE` runs
one, and `oracle.py RUNNER FILE mutate` runs it as mutate.q says.

PyTorch takes seconds to import, and many tests need only `Script`, so it is imported where needed.
"""

import atexit
import gc
import importlib
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SUFFIXES = {
    "torch.int16": "h",
    "torch.int32": "i",
    "torch.int64": "j",
    "torch.float32": "e",
    "torch.float64": "f",
}
# Where CTest has each comparison leave its statements, for the tests that run them in other ways.
KEPT = os.environ.get("KILN_COMPARISONS")

# PyTorch makes millions of objects that live to the end. Searching them for cycles, as they are
# made and again at exit, would take a tenth of each test's time.
gc.set_threshold(200_000)
atexit.register(gc.freeze)


class Raw(str):
    """q source, where a plain string would become a symbol."""


def number(value):
    if math.isnan(value):
        return "0N"
    if math.isinf(value):
        return "0W" if value > 0 else "-0W"
    return repr(value)


def flat_list(tensor):
    items, dtype = tensor.flatten().tolist(), str(tensor.dtype)
    if suffix := SUFFIXES.get(dtype):
        return " ".join(map(number, items or [0])) + suffix
    if dtype == "torch.bool":
        return "".join(str(int(item)) for item in items or [0]) + "b"
    octets = "0x" + "".join(f"{item & 255:02x}" for item in items or [0])
    return octets if dtype == "torch.uint8" else f'"c"${octets}'


def array(tensor):
    import torch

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
    if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
        return array(value)
    if value is None:
        return "(::)"
    if isinstance(value, str):
        return f'(`$"{value}")'
    if isinstance(value, bool):
        return f"({value:d}b)"
    if isinstance(value, int):
        return f"({value:d}j)"
    if isinstance(value, float):
        return f"({number(float(value))}f)"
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
        import torch

        torch.manual_seed(seed)
        self.do(f"seed {seed}")

    def close(self, code, expected):
        """The code gives this value, in shape and type, up to rounding."""
        self.do(f".check.close[{quoted(code)};{q(expected)}]")

    def match(self, code, expected):
        self.do(f".check.match[{quoted(code)};{q(expected)}]")

    def fails(self, code, pattern):
        self.do(f".check.fails[{quoted(code)};{quoted(pattern)}]")


def comparisons():
    return sorted(Path(__file__).resolve().parent.parent.glob("*/check_*.py"))


def kept_file(path):
    return Path(KEPT, f"{path.parent.name}_{path.stem}.json")


def generate(path):
    """The optional part that a comparison needs, or None, and its statements."""
    import torch

    sys.path.insert(0, str(path.parent))
    comparison = importlib.import_module(path.stem)
    torch.manual_seed(0)
    script = Script()
    comparison.cases(script)
    generated = getattr(comparison, "OPTIONAL_PART", None), script.lines
    if KEPT:
        Path(KEPT).mkdir(exist_ok=True)
        kept_file(path).write_text(json.dumps(generated))
    return generated


def recall(path):
    """What `generate` gave. CTest has run it first; outside CTest it runs now."""
    return json.loads(kept_file(path).read_text()) if KEPT else generate(path)


def trapped(lines):
    return [f".check.attempt {quoted(line)};" for line in lines]


def output_of(runner, entry, lines):
    """The runner's status and output, for statements that call ktorch's names."""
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
    return result.returncode, result.stdout


def run(runner, entry, lines):
    status, output = output_of(runner, entry, lines)
    print(entry, output, sep=": ", end="")
    counted = re.search(r"^(\d+) passed, 0 failed\n\Z", output, re.MULTILINE)
    if status != 0 or not counted:
        sys.exit(f"the runner ended with status {status}")
    written = sum(bool(re.match(r"\.check\.(close|match|true|fails)\b", line)) for line in lines)
    if int(counted[1]) < max(written, 1):
        sys.exit(f"{counted[1]} checks ran, and there should be at least {max(written, 1)}")


def main(runner, file, mode="check"):
    part, lines = (recall if mode == "mutate" else generate)(Path(file).resolve())
    if part in os.environ.get("KILN_LEFT_OUT", "").split():
        print(f"skipped: built without {part}")
        sys.exit(77)
    if mode == "mutate":
        run(runner, "api", [r"\l helpers/mutate.q", *trapped(lines), ".mutate.done[]"])
        return
    if os.environ.get("KILN_DEVICE"):
        # TF32, which cuDNN uses by default, has too few digits for these checks.
        os.environ["NVIDIA_TF32_OVERRIDE"] = "0"
        lines.insert(0, r"\l helpers/device.q")
    for entry in ("fns", "api"):
        run(runner, entry, [*lines, ".check.done[]"])


if __name__ == "__main__":
    # The cases import this file by name, and must see the same classes.
    importlib.import_module("oracle").main(*sys.argv[1:])
