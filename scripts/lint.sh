#!/usr/bin/env bash
# `lint.sh <build>` runs every linter. `lint.sh --format [file..]` rewrites the layout of
# those files, or of all the sources.
set -euo pipefail

cd "$(dirname "$0")/.."
# shellcheck source=scripts/environment.sh
source scripts/environment.sh

use_clang_tools

each_file() {
  git ls-files -z --cached --others --exclude-standard -- "${@:2}" |
    xargs -0 --no-run-if-empty sh -c "$1"' "$@"' sh
}

if [[ $1 == --format && $# -gt 1 ]]; then
  for file in "${@:2}"; do
    if [[ $file == *.py ]]; then ruff format --quiet -- "$file"; else clang-format -i -- "$file"; fi
  done
  exit
elif [[ $1 == --format ]]; then
  each_file "clang-format -i" '*.cpp' '*.h' '*.c'
  ruff format --quiet
  exit
fi

each_file "clang-format --dry-run --Werror" '*.cpp' '*.h' '*.c'
each_file "shellcheck --external-sources" '*.sh' .ci/run packaging/kiln-attach
ruff check --quiet
ruff format --quiet --check
mypy --python-executable "$KILN_PYTHON" --strict scripts bench examples
"$KILN_PYTHON" scripts/tidy.py "$1"
