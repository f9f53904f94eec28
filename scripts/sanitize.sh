#!/usr/bin/env bash
# `sanitize.sh <build> <jobs> [pattern]` builds Kiln in <build>/address and <build>/thread with the
# PyTorch chosen for <build>, and runs the tests whose names match. See docs/testing.md.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
jobs=$2
pattern=${3:-.}
threaded_tests=api/kx_threads
status=0

# sanitize SANITIZER PATTERN TARGET..
sanitize() {
  local folder=$build/$1 reports=$build/$1/reports
  rm -rf "$reports"
  mkdir -p "$reports"
  ln -sfn ../kx ../peers "$folder"
  # The build type has no flags of its own: optimising takes longer than the tests would gain.
  TORCH=$KILN_CHOSEN_TORCH \
    CMAKE_OPTIONS="${CMAKE_OPTIONS:-} -DKILN_SANITIZER=$1 -DCMAKE_BUILD_TYPE=Sanitize" \
    "$root/scripts/setup.sh" "$folder"
  cmake --build "$folder" --parallel "$jobs" --target "${@:3}"

  # Reports go to files, so that a test which expects a process to fail cannot hide one. UBSan's go
  # to stderr whatever it is told, so it aborts, and ASan files a report of that.
  local common="log_path='$reports/report':allocator_may_return_null=1"
  # GCC 12's leak check guesses wrongly at the bounds of a loaded library's thread-local storage,
  # and crashes, unless it is told not to follow __tls_get_addr.
  KILN_SANITIZER=$1 \
    ASAN_OPTIONS="$common:detect_leaks=1:handle_abort=1:intercept_tls_get_addr=0" \
    LSAN_OPTIONS="suppressions='$root/tests/helpers/leaks.txt':print_suppressions=0" \
    UBSAN_OPTIONS="$common:abort_on_error=1" \
    TSAN_OPTIONS="$common:halt_on_error=1:suppressions='$root/tests/helpers/races.txt'" \
    ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error \
    --tests-regex "$2" || status=1

  # Tests ask for more memory than there is, on purpose.
  if grep --recursive --no-filename --invert-match 'WARNING: .* failed to allocate' "$reports"; then
    echo "kiln: the sanitizer's reports are in $reports" >&2
    status=1
  fi
}

# shellcheck source=/dev/null
source "$build/environment.sh"
"$root/scripts/fetch-kx-library.sh" "$build"
"$root/scripts/fetch-peers.sh" "$build"

sanitize address "$pattern" all test_programs
if [[ $threaded_tests =~ $pattern ]]; then
  # OpenMP is not instrumented, so TSan takes each of its hand-overs for a race.
  OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 sanitize thread "^$threaded_tests\$" threaded_test_programs
fi
exit $status
