# The conda package that adds training to kilnscore. `make package` gives it the version.
package:
  name: kiln
  version: ${{ env.get("KILN_VERSION") }}

source:
  path: ..

build:
  script:
    - >-
      cmake -S . -B package-build -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX" -DKILN_LIBTORCH="$PREFIX"
      -DBUILD_TESTING=OFF
    - cmake --build package-build --parallel "$CPU_COUNT" --target kiln.so
    - cmake --install package-build --component kiln
    - cp "$PREFIX/share/libxsmm/LICENSE.md" LICENSE.libxsmm
    # The compiler adds its own folder to the path, and that exists only during the build.
    - patchelf --force-rpath --set-rpath "$PREFIX/lib" "$PREFIX/lib/kiln.so"
  dynamic_linking:
    # kdb+ opens kiln.so through a link, where a path relative to the library would not hold.
    binary_relocation: false

requirements:
  build:
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cmake
    - ninja
    - patchelf
  host:
    - libtorch 2.14.1.* cpu_mkl*
    - libcrc32c
    - libhwy
    - libpng
    - libprotobuf
    - libxsmm 1.17.*
    - nlohmann_json
    - zlib
  run:
    - kilnscore ==${{ env.get("KILN_VERSION") }}
    - libtorch 2.14.1.* cpu_mkl*
  ignore_run_exports:
    # One is linked statically, and of the other only headers are used.
    from_package:
      - libhwy
      - libxsmm

tests:
  - script:
      - kiln kilncheck.q </dev/null
      - kiln "$PREFIX/share/kiln/examples/digits.q" </dev/null

about:
  summary: Deep learning inside kdb+/q
  license: MIT AND BSD-3-Clause
  license_file:
    - LICENSE
    - LICENSE.libxsmm
