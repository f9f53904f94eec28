"""Writes each target's first inputs, and a dictionary, from what the other tests use.

Usage: seeds.py RUNNER FOLDER TARGET.. fills FOLDER/TARGET/seeds/ and FOLDER/TARGET/words.
"""

import argparse
import collections
import io
import json
import pickletools
import random
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

RUNNER = sys.argv[1]
TESTS = Path(__file__).resolve().parent.parent
Q_STRING = r'"((?:[^"\\]|\\.)*)"'


def unescaped(text):
    return text.encode().decode("unicode_escape").encode("latin-1")


def strings_in(*paths):
    """The short string literals of some source files."""
    found = re.findall(Q_STRING, "".join((TESTS.parent / path).read_text() for path in paths))
    return [text.encode() for text in found if 0 < len(text) < 50 and not set(text) & set(" \\\n")]


def checked_code():
    """The code under test in each check of the runner."""
    source = "".join(path.read_text() for path in sorted(TESTS.glob("runner/*.q")))
    found = re.findall(r"^(?:is|near|true|fails)\[" + Q_STRING, source, re.MULTILINE)
    return [unescaped(code) for code in found]


def odd_values():
    """The sweeps' values, and a few of kinds that they lack, as -8! gives them with no header."""
    others = "(`s#`a`b!1 2;`u#1 2;`p#1 1 2;`g#`a`b;{x+y}[;1];'[neg;sum];(+\\);(,/:);(-':))"
    script = f"\\l helpers/odd_values.q\n-1{{raze string 8_-8!x}}each .odd.data,{others};\n"
    result = subprocess.run(
        [RUNNER, "-q"], input=script, cwd=TESTS, capture_output=True, text=True, check=True
    )
    return [bytes.fromhex(line) for line in result.stdout.split()]


def q_source():
    prelude = "".join(path.read_text() for path in TESTS.parent.glob("runner/prelude/*.q"))
    names = [name.encode() for name in re.findall(r"^(?:\.q\.)?([\w.]+):", prelude, re.MULTILINE)]
    extremes = [b"0W", b"-0W", b"0N", b"0n", b"0w", b"()", b"(::)", b"0#", b"([]a:1 2)", b"()!()"]
    return checked_code(), names + strings_in("runner/eval/primitives.cpp") + extremes


def deserialise():
    bodies = odd_values()
    return [*bodies, struct.pack("<II", 1, 8 + len(bodies[0])) + bodies[0]], []


def decompress():
    """Each odd value as literal bytes alone, and vectors that are mostly repeats."""

    def stream(size, steps):
        """A step is one literal byte, or the key and length of a repeat."""
        groups = [steps[start : start + 8] for start in range(0, len(steps), 8)]
        return struct.pack("<I", 8 + size) + b"".join(
            bytes([sum((len(step) == 2) << bit for bit, step in enumerate(group))])
            + b"".join(group)
            for group in groups
        )

    def literals(data):
        return [bytes([byte]) for byte in data]

    seeds = [stream(len(body), literals(body)) for body in odd_values()]
    for repeats in (1, 9, 100):
        start = struct.pack("<BBI", 4, 0, 2 + 256 * repeats) + b"ab"
        steps = literals(start) + [bytes([ord("a") ^ ord("b"), 254])] * repeats
        seeds.append(stream(len(start) + 256 * repeats, steps))
    return seeds, []


def csv():
    """Each type reads the text that the runner's tests give to casts and to `0:`."""
    loads = [code.decode("latin-1") for code in checked_code() if re.search(rb'0:|"\$', code)]
    fields = sorted({unescaped(text) for code in loads for text in re.findall(Q_STRING, code)})
    letters = b"BGXHIJEFCSPMDZNUVT* "
    seeds = [b"\0," + letters + b"\n" + b",".join([field] * len(letters)) for field in fields]
    seeds += [bytes([form]) + b',J*\nn,s\r\n1,"a\n""b"\n' for form in (1, 2, 3, 16, 17)]
    return [*seeds, b"\4\2JS\n12ab\n 7cd\n", b"\10,S=&\nab=12&cd=34"], fields


def binder():
    """Calls with odd values. binder.cpp reads a 1, then a length, as a serialised value."""
    values = [bytes([1, len(body)]) + body for body in odd_values() if len(body) < 256]
    draw = random.Random(1)
    calls = [b"".join(draw.choices(values, k=draw.randrange(4))) for _ in range(1000)]
    return [draw.randbytes(3) + arguments for arguments in calls], values


def safetensors():
    files = [path.read_bytes() for path in sorted(TESTS.glob("io/formats/*.safetensors"))]
    ends = [8 + struct.unpack_from("<Q", file)[0] for file in files]
    split = [file[8:end] + b"\0" + file[end:] for file, end in zip(files, ends, strict=True)]
    foreign = b'{"a":{"dtype":"BOOL","shape":[2,1],"data_offsets":[0,2]}}\0\1\0'
    extremes = [b"9223372036854775807", b"4294967296", b"null", b"\\ud800", b"1e999"]
    narrow = b'{"a":{"dtype":"F8_E4M3","shape":[2],"data_offsets":[0,2]},'
    narrow += b'"b":{"dtype":"U16","shape":[],"data_offsets":[2,4]}}\0abcd'
    return [*files, *split, foreign, narrow], strings_in("src/io/safetensors.cpp") + extremes


def pytorch():
    import torch

    x = torch.arange(6.0).view(2, 3)
    tagged = x.clone()
    tagged.note = 1
    contents = [
        x,
        {"options": argparse.Namespace(scale=x), "path": Path("a"), "tagged": tagged},
        {(1, 2): collections.defaultdict(list, a=x), int: collections.deque([x])},
        torch.nn.BatchNorm1d(2).state_dict(),
        {"view": x.t()[1:], "shared": x, "wide": x[0].expand(2, 3), "empty": x[:0]},
        {"a": [torch.nn.Parameter(x), {3: x > 1}], "b": (1.5, None, {2}, b"c", x.shape, 2**70)},
        {"conjugate": x.cfloat().conj(), "negative": x.cfloat().conj().imag},
        [x.to(dtype) for dtype in (torch.uint16, torch.bfloat16, torch.float8_e5m2)],
    ]
    # A checksum of 0 is not checked, which lets mutations of a whole file through.
    torch.serialization.set_crc32_options(False)
    seeds = []
    for content in contents:
        for protocol in (2, 4):
            file = io.BytesIO()
            torch.save(content, file, pickle_protocol=protocol)
            with zipfile.ZipFile(file) as saved:
                wanted = [each for each in saved.infolist() if "/data" in each.filename]
                for each in wanted:
                    each.CRC = None
                records = {each.filename: saved.read(each) for each in wanted}
            seeds += [file.getvalue(), b"<record>".join(records.values())]
            file = io.BytesIO()
            torch.save(
                content, file, pickle_protocol=protocol, _use_new_zipfile_serialization=False
            )
            seeds.append(file.getvalue())
    # As another program would zip it, with the sizes in their 64-bit form.
    file = io.BytesIO()
    zipfile.ZIP64_LIMIT = 0
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as again:
        for name, record in (records | {"archive/version": b"3"}).items():
            again.writestr(name, record)
    opcodes = [opcode.code.encode("latin-1") for opcode in pickletools.opcodes]
    largest = b"\x8a\x08" + struct.pack("<q", 2**63 - 1)
    names = strings_in("src/io/pickled_tensors.cpp", "src/io/pytorch_legacy.cpp")
    return [*seeds, file.getvalue()], [*opcodes, largest, *names]


def onnx():
    """ONNX's own tests of its operators, with all inputs but the first as initializers."""
    from onnx import numpy_helper
    from onnx.backend.test.loader import load_model_tests

    seeds, words = [], set()
    for case in load_model_tests(kind="node"):
        graph, ((inputs, _),) = case.model.graph, case.data_sets
        for port, value in list(zip(graph.input, inputs, strict=True))[1:]:
            if hasattr(value, "dtype"):
                graph.initializer.append(numpy_helper.from_array(value, port.name))
        seeds.append(case.model.SerializeToString())
        for node in graph.node:
            words |= {node.op_type, *(attribute.name for attribute in node.attribute)}
    extremes = [b"\xff" * 9 + b"\x01", b"\x80" * 9 + b"\x01", b"\xff" * 8 + b"\x7f"]
    return [seed for seed in seeds if len(seed) < 4096], [*map(str.encode, words), *extremes]


def torch_export():
    import torch
    from torch import nn

    def without_notes(value):
        unread = "metadata", "module_call_graph", "device", "sym_int_values", "kind"
        return {key: item for key, item in value.items() if key not in unread}

    torch.manual_seed(0)
    x = torch.ones(2, 3, 4)
    layers = nn.Conv1d(3, 2, 2), nn.GRU(4, 2), nn.LSTM(4, 2), nn.BatchNorm1d(3), nn.LayerNorm(4)
    layers += nn.MaxPool1d(2), nn.Upsample(5), nn.ReflectionPad1d(1), nn.Flatten(), nn.ReLU(True)
    seeds = []
    for layer, example in [(layer, x) for layer in layers] + [(nn.Embedding(3, 2), x.long())]:
        file, batch = io.BytesIO(), {0: torch.export.Dim.AUTO}
        program = torch.export.export(layer.eval(), (example,), dynamic_shapes=(batch,))
        torch.export.save(program, file)
        with zipfile.ZipFile(file) as saved:
            names = saved.namelist()
            texts = [name for name in names if name.endswith(("model.json", "weights_config.json"))]
            parts = [json.loads(saved.read(name), object_hook=without_notes) for name in texts]
            parts.sort(key=lambda part: "config" in part)
            records = [json.dumps(part, separators=(",", ":")).encode() for part in parts]
            records += [saved.read(name) for name in names if "/weight_" in name]
        seeds.append(b"<record>".join(records))
    extremes = [b"9223372036854775807", b"-9223372036854775808", b"4294967296", b"-1"]
    return seeds, strings_in("src/io/torch_export.cpp") + extremes


def plan():
    with tempfile.TemporaryDirectory() as folder:
        command = [RUNNER, TESTS / "fuzz/plan_seeds.q"]
        subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, check=True)
        # The target is given what lies between the header and the checksum.
        seeds = [path.read_bytes()[16:-8] for path in sorted(Path(folder).iterdir())]
    numbers = -(2**63), -1, 0, 1, 2, 64, 2**20, 2**31 - 1, 2**31, 2**63 - 1
    names = strings_in("src/encoding/encoding.cpp", "src/encoding/table.cpp")
    sized = [struct.pack("<q", len(name)) + name for name in names]
    return seeds, [struct.pack("<q", number) for number in numbers] + sized


def write(folder, seeds, words):
    shutil.rmtree(folder / "seeds", ignore_errors=True)
    (folder / "seeds").mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (folder / "seeds" / str(number)).write_bytes(seed)
    # libFuzzer refuses an empty dictionary, and passes over long words.
    kept = sorted({word for word in [*words, b"\xff\xff\xff\x7f"] if 0 < len(word) <= 64})
    lines = ('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in kept)
    (folder / "words").write_text("".join(lines))


if __name__ == "__main__":
    for target in sys.argv[3:]:
        write(Path(sys.argv[2], target), *globals()[target]())
