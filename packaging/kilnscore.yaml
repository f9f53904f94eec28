# The conda package that serves saved plans, and needs no PyTorch. `make package` gives the version.
package:
  name: kilnscore
  version: ${{ env.get("KILN_VERSION") }}

source:
  path: ..

build:
  script:
    - >-
      cmake -S . -B package-build -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_PREFIX_PATH="$PREFIX" -DKILN_SCORE_ONLY=ON
    - cmake --build package-build --parallel "$CPU_COUNT"
    - cmake --install package-build
    - cp "$PREFIX/share/libxsmm/LICENSE.md" LICENSE.libxsmm
    # The compiler adds its own folder to the path, and that exists only during the build.
    - patchelf --remove-rpath "$PREFIX/lib/kilnscore.so" "$PREFIX/lib/libkilnscore.so.1"
    - patchelf --force-rpath --set-rpath "$PREFIX/lib" "$PREFIX/bin/kiln"
  dynamic_linking:
    binary_relocation: false

requirements:
  build:
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cmake
    - ninja
    - patchelf
  host:
    - libedit
    - libhwy
    - libxsmm 1.17.*
  ignore_run_exports:
    # Of Highway only headers are used, and the rest are linked statically.
    from_package:
      - gxx_linux-64
      - libhwy
      - libxsmm

tests:
  - script:
      - printf '\\l kilnscore.q\nexit not`score in key`.kiln\n' | kiln -q
      - test -f "$PREFIX/include/kilnscore.h"
      - test "$(stat -c %s "$PREFIX/lib/kilnscore.so")" -lt 10000000

about:
  summary: Scores Kiln's compiled networks inside kdb+/q, or from C, without libtorch
  license: MIT AND BSD-3-Clause
  license_file:
    - LICENSE
    - LICENSE.libxsmm
