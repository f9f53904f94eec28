#!/usr/bin/env bash
# `sanitize-readers.sh <build>` runs the run time and the readers of files under ASan and UBSan, in
# a few minutes. It needs `make` to have run. See docs/testing.md.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
programs=$build/sanitized
# shellcheck source=/dev/null
source "$build/environment.sh"

# Each target of tests/fuzz that reads files, and how many mutations it is given.
declare -A mutations=([plan]=3000 [safetensors]=3000 [pytorch]=2000 [onnx]=3000 [torch_export]=300)

cmake --build "$build" --parallel "${JOBS:-$(nproc)}" --target sanitized_programs
"$root/scripts/fetch-peers.sh" "$build"

export OMP_NUM_THREADS=1
PYTHONPATH=$build/peers "$KILN_PYTHON" -W ignore "$root/tests/fuzz/seeds.py" "$build/bin/kiln" \
  "$programs" "${!mutations[@]}"

# sanitize.sh gives the reasons for these.
export ASAN_OPTIONS=allocator_may_return_null=1:detect_leaks=1:handle_abort=1:intercept_tls_get_addr=0
export LSAN_OPTIONS="suppressions='$root/tests/helpers/leaks.txt':print_suppressions=0"
export UBSAN_OPTIONS=print_stacktrace=1

# The baseline has no libxsmm, and so packs and multiplies in other ways.
"$programs/run_time_tests" --gtest_brief=1
ATEN_CPU_CAPABILITY=default "$programs/run_time_tests" --gtest_brief=1

for target in "${!mutations[@]}"; do
  printf 'kiln: %s: ' "$target"
  if ! timeout 300 "$programs/replay_$target" "$programs/$target" "${mutations[$target]}" \
    "${KILN_SEED:-1}"; then
    echo "kiln: to repeat a fault, run $programs/replay_$target $programs/$target/input" >&2
    exit 1
  fi
done
