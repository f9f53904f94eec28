#!/usr/bin/env bash
# `install.sh <build> <jobs>` installs under KILN_PREFIX, and links that into QHOME if it is set.
set -euo pipefail

# shellcheck source=scripts/environment.sh
source "$(dirname "$0")/environment.sh"

# make passes a leading ~ on as it is.
prefix=$(realpath --canonicalize-missing --no-symlinks -- "${KILN_PREFIX/#\~/$HOME}")
home=${QHOME:-}
home=${home/#\~/$HOME}
[[ -z $home || -d $home ]] || fail "QHOME=$home is not a folder"

cmake -B "$1" -S "$(dirname "$0")/.." -DCMAKE_INSTALL_PREFIX="$prefix" --log-level=ERROR
cmake --build "$1" --parallel "$2"
cmake --install "$1"
if [[ -n $home && -z ${DESTDIR:-} ]]; then
  options=()
  if [[ ${REPLACE_KTORCH:-} == 1 ]]; then options=(--replace-ktorch); fi
  "$prefix/bin/kiln-attach" "${options[@]}" "$home"
fi
if [[ -f $1/lib/kiln.so ]]; then
  echo "Kiln is installed. Try: $prefix/bin/kiln $prefix/share/kiln/examples/digits.q"
else
  echo "kilnscore is installed. See $prefix/share/kiln/docs/serving.md"
fi
