"""Models compiled by AOTInductor."""

import json
import re
import tempfile
import zipfile
from pathlib import Path

import harness
import torch
from torch import nn

harness.needs("aotinductor")
FLAGS = set(re.search(r"^flags.*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[0].split())


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(3, 2)

    def forward(self, x, shift):
        return self.linear(x) + shift[:, None], x.sum(1)


class Exported(harness.Case):
    @classmethod
    def setUpClass(cls):
        cls.net = Net()
        cls.package = Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "net.pt2")
        batch = {0: torch.export.Dim("batch", max=64)}
        example = torch.randn(4, 3), torch.arange(4)
        program = torch.export.export(cls.net, example, dynamic_shapes=(batch, batch))
        torch._inductor.aoti_compile_and_package(program, package_path=str(cls.package))

    def relabel(self, name, sets, option=""):
        """Copies the package, with other instruction sets on record than its code really needs."""
        with zipfile.ZipFile(self.package) as old, zipfile.ZipFile(self.folder / name, "w") as new:
            for record in old.namelist():
                content = old.read(record)
                if record.endswith("_metadata.json"):
                    content = json.dumps(json.loads(content) | {"AOTI_CPU_ISA": sets})
                elif record.endswith("kernel.cpp"):
                    self.assertIn(b" -shared ", content)
                    content = content.replace(b" -shared ", f" -shared {option} ".encode())
                new.writestr(record, content)

    def test_each_recorded_instruction_set_is_checked(self):
        avx512 = "avx512f avx512dq avx512vl avx512bw"
        amx = f"{avx512} avx512_vnni amx_tile amx_bf16 amx_int8"
        # What the package records, and the flags that Linux shows for a processor that can run it.
        cases = [
            ("INVALID_VEC_ISA", "", ""),
            ("AVX2", "", "avx2"),
            ("AVX512", "", avx512),
            ("AVX512 AVX512_VNNI", "", f"{avx512} avx512_vnni"),
            ("AVX512 AVX512_VNNI AMX_TILE", "", amx),
            ("AVX2 AMX_TILE", "", "avx2 amx_tile amx_bf16 amx_int8"),
            ("AVX2", "-mavx512bf16", "avx2 avx512_bf16"),
            ("AVX2", "-mavx5124fmaps", "avx2 avx512_4fmaps"),
        ]
        x, shift = torch.randn(2, 3), torch.arange(2)
        self.script.let(x=x, s=shift)
        for i, (sets, option, needed) in enumerate(cases):
            self.relabel(f"{i}.pt2", sets, option)
            load = f".kiln.exported`:{i}.pt2"
            absent = sorted(flag.replace("_", "") for flag in set(needed.split()) - FLAGS)
            if absent:
                self.script.fails(load, f"*for {', '.join(absent)}, which this processor lacks*")
            else:
                self.script.close(f".kiln.evaluate({load};x;s)", self.net(x, shift))
        for sets, option, name in (
            ("AVX2 LATER", "", "later"),
            ("AVX2", "-mamx-later", "amxlater"),
        ):
            self.relabel(name, sets, option)
            self.script.fails(f".kiln.exported`:{name}", f"*for {name}, which Kiln does not know*")
        self.check()

    def test_a_package(self):
        net, script, package = self.net, self.script, self.package
        (self.folder / "net.pt2").symlink_to(package)
        script.do("e:.kiln.exported`:net.pt2")
        for rows in (1, 64, 5):
            x, shift = torch.randn(rows, 3), torch.arange(rows)
            script.let(x=x, s=shift)
            script.close(".kiln.evaluate(e;x;s)", net(x, shift))
        script.close(".kiln.evaluate(.kiln.exported`:net.pt2;x;s)", net(x, shift))
        for inputs in ('"f"$x;"i"$s', ".kiln.transpose(.kiln.tensor flip x;0;1);s"):
            script.close(f".kiln.vector .kiln.forward(e;{inputs})", net(x, shift))
        for inputs, message in {
            "x": "the model takes 2 inputs, got 1",
            "x;s;s": "the model takes 2 inputs, got 3",
            "x 0;s": "input 1 must be (1 to 64) x 3, got 3",
            "5 3 1#raze x;s": "input 1 must be * got 5 x 3 x 1",
            "x,'x;s": "input 1 must be * got 5 x 6",
            "65#x;65#s": "input 1 must be * got 65 x 3",
            "x;3#s": "dimension 0 of input 2 must be 5*got 3",
            "x;1": "input 2 must be * got a scalar",
            'x;"f"$s': "input 2 must hold long values, got double",
            '"j"$x;s': "input 1 must hold floating-point values, got long",
            "x;::": "input 2 must be an array*",
            "e;s": "*tensors or arrays*",
        }.items():
            script.fails(f".kiln.evaluate(e;{inputs})", f"evaluate: {message}")

        script.match(".kiln.class e", "exported")
        script.match("`exported in .kiln.obj[]`class", True)
        script.fails(".kiln.opt(`sgd;e)", "*exported*")
        script.fails(".kiln.save[`:copy;e]", "*is code*")
        script.fails(".kiln.load`:net.pt2", "*net.pt2*.kiln.exported")
        script.fails(".kiln.loadinto[.kiln.module`relu;`:net.pt2;::]", "*.kiln.exported")
        # No other function may mistake the handle for one of another class.
        script.do(
            "{{@[x;y;::]}[.kiln x]each(e;(e;0);(e;`a);(e;e);(e;`a;1);(e;`double);(e;0;1))}"
            "each key[.kiln]except``free`use"
        )

        whole = package.read_bytes()
        (self.folder / "short.pt2").write_bytes(whole[: len(whole) // 2])
        script.fails(".kiln.exported`:short.pt2", "*short.pt2*truncated*")
        with zipfile.ZipFile(package) as archive:
            library = next(item for item in archive.infolist() if item.filename.endswith(".so"))
        damaged = bytearray(whole)
        damaged[library.header_offset + library.file_size // 2] ^= 1
        (self.folder / "damaged.pt2").write_bytes(damaged)
        script.fails(".kiln.exported`:damaged.pt2", "*damaged.pt2*checksum")
        torch.save(net.state_dict(), self.folder / "net.pt")
        script.fails(".kiln.exported`:net.pt", "*net.pt: it is not a package*")
        self.check()


harness.main()
