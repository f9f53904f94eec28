#!/usr/bin/env bash
# Installs the Python packages that Kiln's files are checked against into <build>/peers, so that the
# user's own Python is left as it is. With no network, the tests that need them are skipped.
set -euo pipefail

folder=$1/peers
packages=("safetensors==0.*" "tensorboard==2.*" "huggingface_hub==1.*")

[[ -f $folder/kiln-packages && $(<"$folder/kiln-packages") == "${packages[*]}" ]] && exit
rm -rf "$folder"
if "$KILN_PYTHON" -m pip install --target "$folder" "${packages[@]}" >"$folder.log" 2>&1; then
  echo "${packages[*]}" >"$folder/kiln-packages"
else
  echo "kiln: the tests against other programs will be skipped: see $folder.log" >&2
fi
