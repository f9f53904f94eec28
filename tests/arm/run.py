"""Builds the run time's tests and kilnscore.so for aarch64, and runs them in an emulator.

Usage: run.py CMAKE HIGHWAY_HEADERS BUILD RUNNER
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMPILER, EMULATOR = "aarch64-linux-gnu-g++", "qemu-aarch64"
GOOGLETEST = Path("/usr/src/googletest/googletest")
SKIPPED = 77
# The first has neither dot-product instruction, the second has int8's, and the third has both.
PROCESSORS = {
    "cortex-a53": "baseline baseline",
    "neoverse-n1": "neondot baseline",
    "max": "neondot neonbf16",
}


def emulated(processor, *command):
    command = [EMULATOR, "-L", "/usr/aarch64-linux-gnu", "-cpu", processor, *command]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    print(result.stdout, result.stderr)
    return result


def serves_plans_of_this_processor(highway, build, runner):
    prefix = str(Path(highway).parent)
    variables = os.environ | {"CXX": COMPILER, "CMAKE_PREFIX_PATH": prefix}
    subprocess.check_call([HERE / "../../scripts/score.sh", f"{build}/score", "1"], env=variables)
    subprocess.check_call([runner, HERE / "save_plans.q", build], stdin=subprocess.DEVNULL)
    command = f"{build}/score/bin/kiln", HERE / "score_plans.q", build
    return all(
        emulated(each, *command).stdout.endswith("3 passed, 0 failed\n") for each in PROCESSORS
    )


def main(cmake, highway, build, runner):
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
    subprocess.check_call([cmake, "-S", HERE, "-B", build, *defined])
    subprocess.check_call([cmake, "--build", build])
    for processor, multipliers in PROCESSORS.items():
        result = emulated(processor, f"{build}/runtime")
        if result.returncode != 0 or f"int8 and bfloat16: {multipliers}\n" not in result.stdout:
            return 1
    return 0 if serves_plans_of_this_processor(highway, build, runner) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
