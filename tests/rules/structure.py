"""Checks the rules of the source tree, and what the built library imports and exports.

Usage: structure.py LIBRARY, which is kiln.so. The libraries of kilnscore lie beside it.
"""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KILN = Path(sys.argv[1])
FOR_Q, FOR_C = KILN.with_name("kilnscore.so"), KILN.with_name("libkilnscore.so")
WITHOUT_Q = ["base", "os", "kernels", "runtime", "encoding", "plan"]
WITHOUT_TORCH = [*WITHOUT_Q, "k", "args", "score_api", "score_library"]
WITH_TORCH = "tensor ops nn optim data train graph compile io api"
LAYERS = WITHOUT_TORCH + WITH_TORCH.split()

# From KX's C API reference, less what older hosts lack (vi, vk) and what only clients have.
C_API = """b9 d9 dj dl dot ee ja jk js jv k ka kb kc kd ke kf kg kh ki kj knk knt kp kpn krr ks kt
    ktd ktj ktn ku kz m4 m9 okx orr r0 r1 sd0 sd0x sd1 setm sn ss vak xD xT ymd"""


def sources(folder):
    files = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".cpp", ".h")]
    assert files, folder
    return files


def includes(path):
    return re.findall(r'#include ["<](\w+)/([^">]+)', path.read_text())


def symbols(flag, library=KILN):
    listing = subprocess.check_output(["nm", "-D", flag, library], text=True)
    return {line.split()[-1] for line in listing.splitlines()}


def needed_by(library):
    listing = subprocess.check_output(["readelf", "--dynamic", library], text=True)
    return re.findall(r"\(NEEDED\).*\[(.*)\]", listing)


def left_to_the_host(library):
    report = subprocess.run(["ldd", "-r", library], capture_output=True, text=True)
    return set(re.findall(r"undefined symbol: (\S+)", report.stdout + report.stderr))


class Structure(unittest.TestCase):
    def test_every_folder_is_a_layer(self):
        folders = [path.name for path in (ROOT / "src").iterdir() if path.is_dir()]
        self.assertCountEqual(folders, LAYERS)

    def test_a_layer_includes_only_those_before_it(self):
        for position, layer in enumerate(LAYERS):
            forbidden = LAYERS[position + 1 :]
            if layer in WITHOUT_TORCH:
                forbidden += ["ATen", "c10", "torch"]
            for path in sources(f"src/{layer}"):
                for folder, _ in includes(path):
                    self.assertNotIn(folder, forbidden, path)

    def test_the_middle_layers_never_touch_a_k(self):
        for layer in WITHOUT_Q + LAYERS[LAYERS.index("nn") : -1]:
            for path in sources(f"src/{layer}"):
                self.assertNotRegex(path.read_text(), r"\b(kdb|k)::", path)

    def test_only_os_includes_the_headers_of_the_operating_system(self):
        system = (
            r"#include <((sys|linux|netinet|arpa)/\w+|unistd|fcntl|signal|dlfcn|poll|netdb)\.h>"
        )
        users = {path for path in sources("src") if re.search(system, path.read_text())}
        self.assertEqual(users - set(sources("src/os")), {ROOT / "src/kernels/dispatch.cpp"})

    def test_the_runner_shares_only_the_c_api(self):
        for path in sources("runner"):
            for folder, name in includes(path):
                if folder in [*LAYERS, "ATen", "c10", "torch"]:
                    self.assertEqual((folder, name), ("k", "capi.h"), path)

    def test_the_library_exports_only_its_entry_points(self):
        self.assertEqual(symbols("--defined-only"), {"fns", "api", "kexport"})

    def test_the_library_brings_no_blas_of_its_own(self):
        """A second one would take over libtorch's calls to the one that it was built for."""
        needed = needed_by(KILN)
        self.assertIn("libtorch_cpu.so", needed)
        self.assertNotRegex(" ".join(needed), "blas|lapack|mkl|xsmm")
        self.assertNotRegex(" ".join(symbols("--undefined-only")), r"\b(libxsmm_|[sd]gem[mv]_)")

    def test_the_library_leaves_the_c_api_to_its_host(self):
        for library in KILN, FOR_Q:
            imported = left_to_the_host(library)
            self.assertLessEqual({"r0", "r1", "krr", "dl"}, imported)
            self.assertLessEqual(imported, set(C_API.split()))
        self.assertEqual(left_to_the_host(FOR_C), set())

    def test_kilnscore_exports_only_its_entry_points(self):
        header = (ROOT / "src/score_library/kilnscore.h").read_text()
        self.assertEqual(symbols("--defined-only", FOR_Q), {"api", "kexport"})
        self.assertEqual(symbols("--defined-only", FOR_C), set(re.findall(r"(kiln_\w+)\(", header)))

    @unittest.skipIf(os.environ.get("KILN_SANITIZER"), "a sanitizer has libraries of its own")
    def test_kilnscore_is_small_and_needs_only_the_c_library(self):
        for library in FOR_Q, FOR_C:
            self.assertLess(library.stat().st_size, 10e6)
            for name in needed_by(library):
                self.assertRegex(name, r"^(lib(c|m|dl|pthread)\.so|ld-linux)")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
