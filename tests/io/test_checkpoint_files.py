"""Files that are damaged or made up, and saves that go wrong."""

import copy
import json
import os
import random
import re
import resource
import stat
import struct
import subprocess
import time
import unittest
import zlib

import harness

KILLS = int(os.environ.get("KILN_KILLS", "8"))
MODEL = harness.load("io/checkpoint_files/model.q")
STRUCTURE = ["kiln.object", "kiln.modules", "kiln.tensors"]


def packed(header, data=b""):
    text = (
        header if isinstance(header, bytes) else json.dumps(header, separators=(",", ":")).encode()
    )
    return struct.pack("<Q", len(text)) + text + data


def entry(dtype, shape, begin, end):
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


def places(value, path=()):
    """The path to every value inside some JSON."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


class Saved:
    """A checkpoint taken apart, to be put together with a checksum that fits."""

    def __init__(self, contents):
        (length,) = struct.unpack_from("<Q", contents)
        self.header, self.data = json.loads(contents[8 : 8 + length]), contents[8 + length :]
        self.parts = {key: json.loads(self.header["__metadata__"][key]) for key in STRUCTURE}

    def sealed(self, **metadata):
        header = copy.deepcopy(self.header)
        header["__metadata__"] |= {key: json.dumps(part) for key, part in self.parts.items()}
        header["__metadata__"] |= {f"kiln.{key}": value for key, value in metadata.items()}
        header["__metadata__"]["kiln.crc32"] = "0" * 8
        blank = packed(header, self.data)
        return blank.replace(b'crc32":"00000000', b'crc32":"%08x' % zlib.crc32(blank), 1)

    def changed(self, path, value):
        other = copy.deepcopy(self)
        holder = other.parts
        for key in path[:-1]:
            holder = holder[key]
        holder[path[-1]] = value
        return other.sealed()


class Loading(harness.Case):
    def saved(self, *lines):
        self.run_q(*lines)
        return (self.folder / "good").read_bytes()

    def outcomes(self, files):
        """What loading each of these contents signals, or "loaded". An error names its file."""
        for i, contents in enumerate(files):
            (self.folder / f"f{i}").write_bytes(contents)
        lines = self.run_q(
            f'{{-1@[{{.kiln.load x;"loaded"}};"f",string x;::];}}each til {len(files)};'
        ).splitlines()
        self.assertEqual(len(lines), len(files))
        for i, line in enumerate(lines):
            self.assertRegex(line, f"^loaded$|^load: cannot load f{i}: ")
        return lines

    def refused(self, cases):
        for line, (_, reason) in zip(self.outcomes([c for c, _ in cases]), cases, strict=True):
            self.assertRegex(line, re.escape(reason))

    def test_truncation(self):
        good = self.saved(MODEL)
        lengths = [*range(40), *range(40, len(good), 97), *range(len(good) - 40, len(good))]
        self.refused([(good[:length], "truncated") for length in lengths])

    def test_flipped_bits(self):
        good = self.saved(MODEL)
        data_start = len(good) - len(Saved(good).data)
        chance = random.Random(0)
        # Every bit around the checksum and the padding, and others anywhere.
        bits = [*range(8 * 64), *range(8 * (data_start - 8), 8 * (data_start + 8))]
        bits += chance.sample(range(8 * len(good)), 500)
        files = []
        for bit in bits:
            flipped = bytearray(good)
            flipped[bit // 8] ^= 1 << bit % 8
            files.append(flipped)
        self.assertNotIn("loaded", self.outcomes(files))

    def test_headers_that_break_the_format(self):
        one = entry("U8", [1], 0, 1)
        self.refused(
            [
                (packed({"a": one}, b"x"), "loaded"),
                (packed({}), "loaded"),
                (packed({"a": one}, b"xy"), "bytes after its last tensor"),
                (packed({"a": one, "b": one}, b"x"), "overlaps"),
                (packed({"a": entry("U8", [1], 1, 2)}, b"xy"), "unused bytes"),
                (packed({"a": entry("U8", [2], 0, 1)}, b"x"), "must span 2 bytes"),
                (packed({"a": entry("U8", [1], -1, 0)}), "must span 1 byte"),
                (packed({"a": entry("U8", [-1], 1, 0)}), "must not be negative"),
                (packed({"a": entry("U8", [1.0], 0, 1)}, b"x"), "expected a long"),
                (packed({"a": entry("U8", [2**63], 0, 0)}), "expected a long"),
                (packed({"a": entry("U8", [2**32, 2**32], 0, 0)}), "too large"),
                (packed({"a": entry("U8", [2**40], 0, 2**40)}), "truncated"),
                (packed({"a": entry("U8", [1] * 65, 0, 1)}, b"x"), "the limit is 64"),
                (packed({"a": entry("F4", [2], 0, 1)}, b"x"), '"F4" is not supported'),
                (packed({"a": entry("U64", [1], 0, 8)}, b"\xff" * 8), "past the largest long"),
                (packed({"a": entry("BOOL", [1], 0, 1)}, b"\2"), "neither 0 nor 1"),
                (packed({"a\0b": one}, b"x"), "has a zero"),
                (packed({"__metadata__": {"a": 1}}), "metadata must be strings"),
                (packed(b'{"a":{},"a":{}}'), "comes twice"),
                (packed(b'{"a":' + b"[" * 100000), "nests past the limit"),
                (packed(b"{}\0 "), "invalid JSON"),
                (packed(b'{"\xff":1}'), "invalid JSON"),
                (packed(b"[]"), "not a safetensors file"),
                (struct.pack("<Q", 10**8 + 1), "limit of 100000000 bytes"),
            ]
        )

    def test_structures_with_good_checksums(self):
        saved = Saved(self.saved(MODEL))
        modules = ("kiln.modules",)

        def module(kind, *children, **options):
            named = [{"name": str(i), "module": child} for i, child in enumerate(children)]
            return {"kind": kind, "options": options, "training": True, "children": named}

        chain = [module("relu"), *(module("sequential", i) for i in range(200))]
        doubling = [module("relu"), *(module("sequential", i, i) for i in range(60))]
        huge = module("batchnorm1d", **{"in": 10**8, "affine": False})
        state = bytearray.fromhex(saved.header["__metadata__"]["kiln.random"])
        struct.pack_into("<iiQ", state, 8, 624, 1, 624)
        self.refused(
            [
                (saved.sealed(), "loaded"),
                (saved.sealed(version="3"), "newer Kiln: its format is version 3"),
                (saved.sealed(version="1x"), "version is not valid"),
                (saved.sealed(random="00"), "random state is not valid"),
                (saved.sealed(random=state.hex()), "random state is not valid"),
                (saved.sealed(modules="[" * 100000), "nests past the limit"),
                (saved.changed(modules, chain), "nest past the limit"),
                (saved.changed(modules, doubling), "too many times"),
                (saved.changed(modules, [module("sequential", 0)]), "no module 0"),
                (saved.changed(modules, [module("relu"), module("relu", 0)]), "not a container"),
                (saved.changed(modules, [huge]), "more than the file holds"),
                (saved.changed((*modules, 0, "options", "in"), 3), "must be 2 x 3, got 2 x 2"),
                (saved.changed((*modules, 0, "parameters"), []), "`weight is missing"),
            ]
        )

    def test_a_checkpoint_has_only_kilns_dtypes(self):
        saved = Saved(self.saved(".kiln.save[`:good;.kiln.tensor 1 2i];"))
        saved.header["tensor"]["dtype"] = "U32"
        self.refused([(saved.sealed(), "a dtype that Kiln never saves")])

    def test_sparse_indices_are_checked(self):
        saved = Saved(self.saved(".kiln.save[`:good;.kiln.tensor(0 0 1e;`sparse)];"))
        shape = ("kiln.tensors", "__kiln__.tensor", "sparse", "shape")
        self.refused([(saved.changed(shape, [3]), "loaded"), (saved.changed(shape, [2]), "index")])

    def test_formats_and_scales_are_checked(self):
        tensor = ".kiln.pack(.kiln.quantize(3 2#1e;`int8;0);`KC2k)"
        saved = Saved(self.saved(f".kiln.save[`:good;{tensor}];"))
        changes = [
            (("blocking", "sizes"), [3, 2], "loaded"),
            (("blocking", "sizes"), [5, 2], "holds 5 x 2 as 3 x 2 x 2"),
            (("blocking", "sizes"), [4, 2], "the scale must be 4, got 3"),
            (("blocking", "format"), "KC0k", "not a format"),
            (("scale", "dim"), 2, "dimension 2 of 3 x 2"),
            (("scale", "factors"), "tensor", "is missing"),
        ]
        details = ("kiln.tensors", "tensor")
        self.refused([(saved.changed(details + at, value), why) for at, value, why in changes])

    def test_odd_values_anywhere_in_the_structure(self):
        saved = Saved(self.saved(MODEL))
        odd = [None, True, -1, 0, 2**62, 0.5, "", "0.weight", [], [[0]], {}, {"$type": 11}]
        chance = random.Random(0)
        files = [saved.changed(p, v) for p in places(saved.parts) for v in chance.sample(odd, 4)]
        self.assertGreater(len(set(self.outcomes(files))), len(files) / 2)

    def test_a_pipe_is_not_waited_for(self):
        os.mkfifo(self.folder / "pipe")
        self.script.fails(".kiln.load`:pipe", "load: cannot read pipe: it is not a regular file")
        self.script.fails(".kiln.save[`:pipe;.kiln.tensor 1]", "*it is not a regular file")
        self.check()


class Saving(harness.Case):
    def setUp(self):
        super().setUp()
        (self.folder / "in").mkdir()
        self.file = self.folder / "in" / "file"
        self.run_q(".kiln.save[`:in/file;.kiln.tensor 1 2];")

    def check_untouched(self):
        self.script.do('.check.match[".kiln.tensor .kiln.load`:in/file";1 2]')
        self.check()
        self.assertEqual(list(self.file.parent.iterdir()), [self.file])

    def test_links_and_permissions_stay(self):
        self.file.chmod(0o640)
        (self.folder / "link").symlink_to("in/file")
        (self.folder / "dangling").symlink_to("in/new")
        (self.folder / "loop").symlink_to("loop")
        self.script.do(".kiln.save[;.kiln.tensor 3]each`:link`:dangling")
        self.script.match(".kiln.tensor .kiln.load`:in/file", 3)
        self.script.match(".kiln.tensor .kiln.load`:in/new", 3)
        self.script.fails(".kiln.save[`:loop;.kiln.tensor 3]", "save: cannot write loop: Too many*")
        self.check()
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertEqual(stat.S_IMODE(self.file.stat().st_mode), 0o640)

    @unittest.skipIf(os.geteuid() == 0, "root may write anywhere")
    def test_no_permission(self):
        for locked in (self.file.parent, self.file):
            locked.chmod(0o555)
            self.script.fails(
                ".kiln.save[`:in/file;.kiln.tensor 3]",
                "save: cannot write in/file: Permission denied",
            )
            self.check_untouched()
            locked.chmod(0o755)

    def limit_file_size(self, size):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        self.addCleanup(resource.setrlimit, resource.RLIMIT_FSIZE, limits)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))

    @unittest.skipIf("libpng" in harness.LEFT_OUT, "built without libpng")
    def test_no_room_for_an_image(self):
        self.limit_file_size(100_000)
        self.script.fails(
            ".kiln.png(`:in/file;1 500 500#250000?256)", "png: cannot write in/file: File too large"
        )
        self.check_untouched()

    @unittest.skipUnless(harness.WRITES_LOGS, "built without libcrc32c")
    def test_no_room_for_a_log(self):
        self.limit_file_size(2000)
        self.script.do("net:.kiln.module enlist(`linear;1;1)")
        self.script.do("m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net))")
        self.script.fails(
            ".kiln.fit[m;([]x:1 2 3f;y:2 4 6f);`y`epochs`quiet`tensorboard!(`y;99;1b;`:logs)]",
            "fit: cannot write logs/events*: File too large",
        )
        self.check()

    def test_no_room(self):
        self.limit_file_size(100_000)
        self.script.fails(
            ".kiln.save[`:in/file;.kiln.vector 100 1000#1]",
            "save: cannot write in/file: File too large",
        )
        self.check_untouched()

    def test_kills(self):
        script = self.write_script(
            ["v:.kiln.vector 20 5000#1;", '-2"saving";', "while[1b;.kiln.save[`:in/file;v]];"]
        )
        chance = random.Random(0)
        for i in range(KILLS):
            with subprocess.Popen(
                [harness.RUNNER, script],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            ) as process:
                try:
                    self.assertEqual(process.stderr.readline(), b"saving\n")
                    time.sleep(chance.uniform(0.001, 0.05))
                    self.assertIsNone(process.poll())
                finally:
                    process.kill()
            os.link(self.file, self.folder / f"after{i}")
            self.script.match(f".kiln.class[.kiln.load`:after{i}]in`tensor`vector", True)
        self.check()


harness.main()
