#!/usr/bin/env bash
# `package.sh <build> [package]` builds the conda packages, and tests them, in <build>/package.
set -euo pipefail

cd "$(dirname "$0")/.."
# shellcheck source=scripts/environment.sh
source scripts/environment.sh

command -v micromamba mamba conda >/dev/null || fail "a conda package needs micromamba, mamba or conda"
tools=$(environment_root)/package
create_environment "$tools" "rattler-build=0.63" ""

KILN_VERSION=$(sed -n 's/^project(Kiln VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
export KILN_VERSION
# kiln depends on kilnscore, which it finds in the output folder.
for package in ${2:-kilnscore kiln}; do
  [[ -f packaging/$package.yaml ]] || fail "there is no package named $package"
  "$tools/bin/rattler-build" build --recipe "packaging/$package.yaml" --channel conda-forge \
    --output-dir "$1/package"
done
