#!/usr/bin/env bash
# Finds or installs libtorch and the build tools, then configures CMake in the folder given.
#
#   TORCH          a Python interpreter that has PyTorch, or a folder with libtorch's include/ and lib/
#   KILN_ENV       where to create an environment when TORCH is not set (default: .env)
#   CMAKE_OPTIONS  further options for CMake
#
# The choice is kept in <build>/environment.sh, which the Makefile reads before every command.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/environment.sh
source "$root/scripts/environment.sh"

mkdir -p "$1"
build=$(cd "$1" && pwd)
torch_version=2.14.1
tools=""

# conda-forge keeps libtorch in the prefix; a wheel keeps it inside the package.
libtorch_of() {
  "$1" - <<'PYTHON'
import importlib.util, pathlib, sys
package = importlib.util.find_spec("torch")
if package is None:
    sys.exit(1)
prefix = pathlib.Path(sys.prefix)
print(prefix if (prefix / "lib/libtorch_cpu.so").exists() else pathlib.Path(package.origin).parent)
PYTHON
}

need_compiler

if [[ -z ${TORCH:-} && -f $build/environment.sh ]]; then
  # shellcheck source=/dev/null
  TORCH=$(source "$build/environment.sh" && echo "$KILN_CHOSEN_TORCH")
fi

if [[ -d ${TORCH:-} ]]; then
  TORCH=$(cd "$TORCH" && pwd)
  libtorch=$TORCH
  python=$TORCH/bin/python
  [[ -x $python ]] || python=$(command -v python3 || true)
  [[ -f $libtorch/lib/libtorch_cpu.so ]] || libtorch=$(libtorch_of "$TORCH/bin/python" 2>/dev/null) ||
    fail "TORCH=$TORCH has no lib/libtorch_cpu.so: name a libtorch folder or a Python with PyTorch"
elif [[ -n ${TORCH:-} ]]; then
  python=$(command -v "$TORCH") || fail "TORCH=$TORCH is neither a folder nor a Python interpreter"
  TORCH=$(realpath --no-symlinks "$python")
  python=$TORCH
  libtorch=$(libtorch_of "$python") || fail "$python has no PyTorch: install torch 2.11 or later"
  # pip can install CMake and Ninja beside this Python.
  command -v cmake >/dev/null || tools=$(dirname "$python"):
else
  prefix=$(environment_root)/build
  create_environment "$prefix" \
    "pytorch=$torch_version=cpu_mkl* python=3.13 numpy=2.5 pip cmake=4.4 ninja=1.13 ccache=4.14
     gtest=1.18 libedit=3.1 libpng=1.6 nlohmann_json=3.12 zlib=1.3 libcrc32c=1.1 libxsmm=1.17
     libhwy=1.4" \
    "torch==$torch_version numpy==2.* cmake==4.* ninja==1.* nlohmann-json==3.12.*"
  tools=$prefix/bin:
  python=$prefix/bin/python
  libtorch=$(libtorch_of "$python")
fi

PATH=$tools$PATH
command -v cmake >/dev/null || fail "cmake not found: install CMake 3.25 or later"

# CMake caches what it found, so another libtorch needs a fresh configuration.
read -ra options <<<"${CMAKE_OPTIONS:-}"
options+=(-DKILN_LIBTORCH="$libtorch" -DKILN_PYTHON="$python")
if ! grep -qxF "KILN_LIBTORCH:PATH=$libtorch" "$build/CMakeCache.txt" 2>/dev/null; then
  options+=(--fresh)
  if command -v ninja >/dev/null; then options+=(-G Ninja); fi
fi
cmake -S "$root" -B "$build" "${options[@]}" --log-level=NOTICE

# shellcheck disable=SC2016  # $PATH is for the reader of the file to expand
printf 'export PATH=%q"$PATH" KILN_PYTHON=%q\nKILN_CHOSEN_TORCH=%q\n' \
  "$tools" "$python" "${TORCH:-}" >"$build/environment.sh"
