"""The peers that are called from C or C++, each by a program of its own: see native_peer.h."""

import hashlib
import os
import shutil
import subprocess
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy
import torch
from common import HERE
from numpy.typing import NDArray
from torch import Tensor, nn

SECONDS = 0.1
ONNX, OPENVINO, INDUCTOR = "ONNX Runtime", "OpenVINO", "AOTInductor"


@dataclass
class Sample:
    outputs: NDArray[numpy.float32]
    nanoseconds: NDArray[numpy.int64]
    clock: float  # the median nanoseconds of timing nothing


def read_sample(stem: Path) -> Sample:
    """From the raw vectors that timing.q and native_peer.h write."""
    return Sample(
        numpy.fromfile(f"{stem}.outputs", numpy.float32),
        numpy.fromfile(f"{stem}.times", numpy.int64),
        float(numpy.median(numpy.fromfile(f"{stem}.clock", numpy.int64))),
    )


def compiled(source: str, build: Path, *options: str) -> Path:
    program = build / "bench" / Path(source).stem
    changed = max((HERE / name).stat().st_mtime for name in (source, "native_peer.h"))
    if not program.exists() or program.stat().st_mtime < changed:
        program.parent.mkdir(exist_ok=True)
        compiler = [os.environ.get("CXX", "c++"), "-std=c++20", "-O2", "-Wall", "-Wextra"]
        subprocess.check_call([*compiler, str(HERE / source), "-o", str(program), *options])
    return program


def linked(source: str, build: Path, headers: Path, *libraries: Path) -> Path:
    # A packaged library may need a newer libstdc++ than the compiler's. It finds its own.
    search = f"-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,{libraries[0].parent}"
    options = ["-DNDEBUG", "-isystem", str(headers), *map(str, libraries), search]
    return compiled(source, build, *options)


def onnx_program(build: Path) -> Path | None:
    libraries = list(build.glob("onnx/onnxruntime/capi/libonnxruntime.so.1.*"))
    if not libraries or not (build / "onnx-include").exists():
        return None
    # The wheel lacks the link by which a program finds the library.
    if not (link := libraries[0].with_name("libonnxruntime.so.1")).exists():
        link.symlink_to(libraries[0].name)
    return linked("onnx_peer.cpp", build, build / "onnx-include", link)


def openvino_program(build: Path) -> Path | None:
    package = build / "openvino/openvino"
    libraries = list(package.glob("libs/libopenvino.so.*"))
    if not libraries:
        return None
    return linked("openvino_peer.cpp", build, package / "include", *libraries)


def inductor_program(build: Path) -> Path:
    # conda-forge keeps libtorch in the prefix, and a wheel keeps it inside the package.
    in_prefix = Path(sys.prefix, "lib/libtorch_cpu.so").exists()
    root = Path(sys.prefix) if in_prefix else Path(torch.__file__).parent
    libraries = (root / f"lib/lib{name}.so" for name in ("torch_cpu", "c10"))
    return linked("inductor_peer.cpp", build, root / "include", *libraries)


class NativePeers:
    """Those of the peers named that can be had. It says which cannot."""

    def __init__(self, runner: str, names: Sequence[str] = (ONNX, OPENVINO, INDUCTOR)) -> None:
        self.build = Path(runner).resolve().parent.parent
        fetch = [str(HERE.parent / "scripts/fetch-peers.sh"), str(self.build), "bench"]
        subprocess.check_call(fetch, env=os.environ | {"KILN_PYTHON": sys.executable})
        sys.path.append(str(self.build / "onnx"))
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # its official builds report to their makers
        makers = {ONNX: onnx_program, OPENVINO: openvino_program, INDUCTOR: inductor_program}
        self.programs: dict[str, Path] = {}
        for name in names:
            if program := makers[name](self.build):
                self.programs[name] = program
            else:
                print(f"SKIPPED: {name}, which could not be installed.")

    def export(
        self, stem: Path, network: nn.Module, inputs: Tensor, further: Sequence[Tensor] = ()
    ) -> None:
        """`inputs` has the first input of each call."""
        inputs.contiguous().numpy().tofile(f"{stem}.inputs")
        example = (inputs[0].contiguous(), *further)
        with warnings.catch_warnings(action="ignore"):
            if self.programs.keys() - {INDUCTOR}:
                # The tracing exporter gives the same operators as the default one, much sooner.
                torch.onnx.export(network, example, f"{stem}.onnx", dynamo=False)
            if INDUCTOR in self.programs:
                shapes = (" ".join(map(str, each.shape)) + "\n" for each in example)
                Path(f"{stem}.shapes").write_text("".join(shapes))
                shutil.copy(self.package(network, example), f"{stem}.aoti.pt2")

    @torch.no_grad()
    def package(self, network: nn.Module, example: tuple[Tensor, ...]) -> Path:
        """It is kept, since compiling one takes up to a minute."""
        program = torch.export.export(network, example)
        key = hashlib.sha256(f"{torch.__version__} {program}".encode())
        for weight in network.state_dict().values():
            key.update(weight.numpy().tobytes())
        path = self.build / "bench" / f"{key.hexdigest()[:16]}.pt2"
        if not path.exists():
            options = {"freezing": True}  # which packs the weights ahead, as the other peers do
            torch._inductor.aoti_compile_and_package(
                program, package_path=str(path), inductor_configs=options
            )
        return path

    def time(self, name: str, stem: Path) -> Sample:
        subprocess.check_call([self.programs[name], stem, str(SECONDS)])
        return read_sample(stem)
