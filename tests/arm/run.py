"""Builds the kernels and the run time for aarch64, and runs their tests in an emulator.

Usage: run.py CMAKE HIGHWAY_HEADERS BUILD
"""

import shutil
import subprocess
import sys
from pathlib import Path

COMPILER, EMULATOR = "aarch64-linux-gnu-g++", "qemu-aarch64"
GOOGLETEST = Path("/usr/src/googletest/googletest")
SKIPPED = 77
# The first has neither dot-product instruction, the second has int8's, and the third has both.
PROCESSORS = {
    "cortex-a53": "baseline baseline",
    "neoverse-n1": "neondot baseline",
    "max": "neondot neonbf16",
}


def main(cmake, highway, build):
    if not (shutil.which(COMPILER) and shutil.which(EMULATOR) and GOOGLETEST.exists()):
        print("skipped: install g++-aarch64-linux-gnu, qemu-user and googletest")
        return SKIPPED
    options = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "CMAKE_CXX_COMPILER": COMPILER,
        "KILN_HIGHWAY_HEADERS": highway,
        "GOOGLETEST": GOOGLETEST,
    }
    defined = [f"-D{name}={value}" for name, value in options.items()]
    subprocess.check_call([cmake, "-S", Path(__file__).parent, "-B", build, *defined])
    subprocess.check_call([cmake, "--build", build])
    for processor, multipliers in PROCESSORS.items():
        command = [EMULATOR, "-L", "/usr/aarch64-linux-gnu", "-cpu", processor, f"{build}/runtime"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        print(result.stdout, result.stderr)
        if result.returncode != 0 or f"int8 and bfloat16: {multipliers}\n" not in result.stdout:
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
