#!/usr/bin/env bash
# `score.sh <folder> <jobs>` builds there what serves saved plans, with no PyTorch. With KILN_PREFIX
# it installs that too. If CXX is a compiler for another processor, it cross-compiles.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/environment.sh
source "$root/scripts/environment.sh"

need_compiler
read -ra options <<<"${CMAKE_OPTIONS:-}"
processor=$("${CXX:-c++}" -dumpmachine)
processor=${processor%%-*}
if [[ $processor != "$(uname -m)" ]]; then
  options+=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$processor")
fi

has_highway() {
  [[ -n ${CMAKE_PREFIX_PATH:-} ]] ||
    echo '#include <hwy/base.h>' | "${CXX:-c++}" -fsyntax-only -x c++ - 2>/dev/null
}
if ! command -v cmake >/dev/null || ! has_highway; then
  prefix=$(environment_root)/score
  create_environment "$prefix" "cmake=4.4 make libhwy=1.4 libxsmm=1.17" "cmake==4.*"
  PATH=$prefix/bin:$PATH
  options+=(-DCMAKE_PREFIX_PATH="$prefix")
fi

cmake -S "$root" -B "$1" -DKILN_SCORE_ONLY=ON "${options[@]}" --log-level=NOTICE
if [[ -n ${KILN_PREFIX:-} ]]; then exec "$root/scripts/install.sh" "$1" "$2"; fi
cmake --build "$1" --parallel "$2"
