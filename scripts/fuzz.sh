#!/usr/bin/env bash
# `fuzz.sh <build> <jobs> <seconds> [target..]` builds libFuzzer targets in <build>/fuzz, and runs
# each for that long. <build>/fuzz/runs/<target> keeps its corpus, its log and what it found.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/environment.sh
source "$root/scripts/environment.sh"

build=$(cd "$1" && pwd) jobs=$2 seconds=$3
shift 3
(($#)) || set -- q_source deserialise decompress csv binder safetensors pytorch onnx torch_export plan
for target; do
  [[ -f $root/tests/fuzz/$target.cpp ]] || fail "tests/fuzz has no target named $target"
done

use_clang_tools
clang=$(command -v clang++-22 || command -v clang++) ||
  fail "fuzzing needs clang++ with libFuzzer on the PATH, and PyPI has none: install clang"

# conda-forge's clang comes without a C++ library, so it is pointed at the system compiler's.
compiler=${CXX:-c++}
flags="--no-default-config --sysroot=/ --gcc-install-dir=$(dirname "$("$compiler" -print-libgcc-file-name)")
       -O1 -g1 -DNDEBUG -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=vptr"
cmake -S "$root" -B "$build/fuzz" --log-level=WARNING -DKILN_FUZZ=ON -DCMAKE_BUILD_TYPE=Fuzz \
  -G "$(sed -n 's/^CMAKE_GENERATOR:INTERNAL=//p' "$build/CMakeCache.txt")" \
  -DKILN_LIBTORCH="$(sed -n 's/^KILN_LIBTORCH:PATH=//p' "$build/CMakeCache.txt")" \
  -DCMAKE_CXX_COMPILER="$clang" -DCMAKE_CXX_COMPILER_TARGET="$("$compiler" -dumpmachine)" \
  -DCMAKE_CXX_FLAGS="${flags//$'\n'/}"
cmake --build "$build/fuzz" --parallel "$jobs" --target "${@/#/fuzz_}"
"$root/scripts/fetch-peers.sh" "$build"
PYTHONPATH=$build/peers "$KILN_PYTHON" "$root/tests/fuzz/seeds.py" "$build/bin/kiln" "$build/fuzz/runs" "$@"

export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 OMP_NUM_THREADS=1
export LSAN_OPTIONS=suppressions=\"$root/tests/helpers/leaks.txt\"

fuzz() {
  local target=$1 each_input=1 longest=4096
  cd "$build/fuzz/runs/$target"
  mkdir -p corpus
  # Leaks are otherwise sought after each input that leaks.txt excuses, and not just at the end.
  if [[ $target == pytorch || $target == torch_export ]]; then each_input=0; fi
  if [[ $target == torch_export || $target == plan ]]; then longest=16384; fi
  echo "kiln: fuzzing $target for $seconds seconds"
  if "$build/fuzz/bin/fuzz_$target" -max_total_time="$seconds" -max_len="$longest" -timeout=25 \
    -rss_limit_mb=3000 -malloc_limit_mb=1000 -detect_leaks="$each_input" -dict=words \
    corpus seeds >log 2>&1; then
    echo "kiln: $target: $(grep '^Done' log)"
  else
    tail -n 60 log
    echo "kiln: $target found a fault: see $PWD" >&2
    return 1
  fi
}

export -f fuzz
export build seconds
# shellcheck disable=SC2016  # $1 is for the inner shell to expand
printf '%s\n' "$@" | xargs --max-procs="$jobs" --max-args=1 bash -ec 'fuzz "$1"' bash
