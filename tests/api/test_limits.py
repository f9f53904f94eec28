"""Each stated limit on nesting, counts and headers refuses by name, under a cap on memory."""

import io
import struct
import zipfile

import harness
import torch

MEMORY_CAP = 2 << 30
LONGEST_HEADER = 100_000_000
MOST_VALUES = 1 << 22
EXPANDS = "expands past the limit of 67108864 {} and 100 more for each byte of the file"


def zipped(records, claims=None):
    """A zip as PyTorch lays it out. `claims` gives false sizes for its directory."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in ({"version": b"3"} | records).items():
            archive.writestr(f"archive/{name}", content)
        for name, size in (claims or {}).items():
            entry = archive.getinfo(f"archive/{name}")
            entry.file_size, entry.compress_type = size, zipfile.ZIP_DEFLATED
            entry.external_attr = 0x10  # a folder, which libtorch "unpacks" without complaint
    return file.getvalue()


def saved(value):
    torch.save(value, file := io.BytesIO())
    return file.getvalue()


def with_length(header):
    return struct.pack("<Q", len(header)) + header


class Limits(harness.Case):
    def refuses(self, code, message):
        lines = f"-1@[{{{code};`accepted}};::;::];", "-1 string 1+1;"
        with self.subTest(code=code, message=message):
            output = self.run_q(*lines, memory_cap=MEMORY_CAP)
            self.assertIn(message, output)
            self.assertTrue(output.endswith("\n2\n"))

    def refuses_file(self, content, message, function="load"):
        (self.folder / "file").write_bytes(content)
        self.refuses(f".kiln.{function}`:file", message)

    def test_safetensors(self):
        self.refuses_file(struct.pack("<Q", LONGEST_HEADER + 1), "limit of 100000000 bytes")
        self.refuses_file(with_length(b'{"a":' + b"[" * 10**7), "JSON nests past the limit of 64")
        many = b'{"a":[' + b"{}," * (LONGEST_HEADER // 3 - 10) + b"0]}"
        self.refuses_file(with_length(many), "JSON has values past the limit of 4194304")
        entry = b'{"a":{"dtype":"U8","shape":[%s],"data_offsets":[0,%d]}}'
        self.refuses_file(with_length(entry % (b"1," * 64 + b"1", 1)) + b"x", "the limit is 64")
        self.refuses_file(with_length(entry % (b"%d" % 2**34, 2**34)), "it is truncated")

    def test_zip(self):
        records = {"data.pkl": b"}.", "data/0": b"x", ".data/serialization_id": b"1"}
        for name in ("version", *records):
            for size in (2**30, 2**33):
                self.refuses_file(zipped(records, {name: size}), EXPANDS.format("bytes"))
        long_names = {f"{i}{'x' * 60_000}": b"" for i in range(1700)}
        self.refuses_file(zipped(long_names), "its directory is past the limit of 100000000 bytes")

    def test_pickle(self):
        def refuses_pickle(pickle, message):
            self.refuses_file(zipped({"data.pkl": pickle}), message)

        refuses_pickle(b"]" * (LONGEST_HEADER + 1), "data.pkl is past the limit of 100000000 bytes")
        refuses_pickle(b"]" * MOST_VALUES + b".", "limit of 4194304 instructions")
        refuses_pickle(b"]" + b"\x85" * 10**6 + b".", "nested past the limit of 64 deep")
        doubling = []
        for _ in range(50):
            doubling = [doubling, doubling]
        self.refuses_file(saved(doubling), "limit of 4194304 values")

    def test_saved_tensors(self):
        one = torch.ones(1, dtype=torch.uint16)
        self.refuses_file(saved([one] * 100_001), "limit of 100000 tensors")
        self.refuses_file(saved({"x" * 1001: one}), "limit of 1000 bytes")
        self.refuses_file(saved([one.view([1] * 65)]), "limit of 64 dimensions")
        self.refuses_file(saved([one.expand(10**9)]), EXPANDS.format("elements"))
        self.refuses_file(saved([one.expand(10**7)] * 1000), EXPANDS.format("elements"))

    def test_exported_package(self):
        folder = "data/aotinductor/model/"
        records = {folder + "a.so": b"x", folder + "a.wrapper_metadata.json": b"[" * 10**7}
        self.refuses_file(zipped(records), "JSON nests past the limit of 64", "exported")
        bomb = zipped(records, {folder + "a.so": 2**33})
        self.refuses_file(bomb, EXPANDS.format("bytes"), "exported")

    def test_messages(self):
        message = "-9!0x01000000,(reverse 0x0 vs 8i+`int$count b),b:"
        self.refuses(message + "(6000000#0x000001000000),0x0101", "stack")
        # Each of the nested lists claims five million items, for which the bytes would suffice.
        self.refuses(message + "6000000#0x0000404b4c00", "badmsg")

    def test_arrays(self):
        self.refuses(".kiln.tensor 1000000 enlist/1", "limit of 64 dimensions")
        self.refuses(".kiln.tensor 50{(x;x)}/1 2", "the limit is")
        # It starts as an array that would leave nothing of the cap.
        self.refuses(".kiln.tensor enlist[16380#1f],16379#enlist 1 2f", "must be rectangular")

    def test_arguments(self):
        self.refuses(".kiln.reshape 100000000#0x01", "the limit is 4194304 items")
        wide = "flip(`$string til 1000)!1000#enlist 1000000#0x01"
        self.refuses(f".kiln.module {wide}", "the limit is 4194304 items")

    def test_inputs(self):
        inputs = "t:.kiln.tensor 1e;.kiln.forward(.kiln.module`relu;50{(y;x;x)}[;t]/t)"
        self.refuses(inputs, "nest past the limit of 6")

    def test_module_definitions(self):
        deep, many = "modules nest past the limit of 100", "at most 262144 modules"
        self.refuses(".kiln.module 100000{(`sequential;x)}/enlist`relu", deep)
        self.refuses(".kiln.module til[1000],\\:`sequential", deep)
        self.refuses(".kiln.module 50{(`sequential;x;x)}/enlist`relu", many)
        self.refuses(".kiln.module enlist[(0;`sequential)],300000#enlist(1;`relu)", many)
        self.refuses(".kiln.module([]depth:0,300000#1;module:`sequential,300000#`relu)", many)


harness.main()
