# The library `kiln_kernels`: src/kernels/target.cpp once for each instruction set, and
# dispatch.cpp, which checks for the same features. Only Highway's headers are used.
find_path(KILN_HIGHWAY_HEADERS hwy/highway.h NO_CMAKE_FIND_ROOT_PATH)
if(NOT KILN_HIGHWAY_HEADERS)
  message(FATAL_ERROR "Google Highway was not found: install libhwy-dev")
endif()

set(kernels_source ${CMAKE_CURRENT_LIST_DIR}/../src)
add_library(kiln_kernels STATIC ${kernels_source}/kernels/dispatch.cpp)
target_include_directories(kiln_kernels PRIVATE ${kernels_source})
target_link_libraries(kiln_kernels PRIVATE warnings)

function(add_kernel_target name)
  add_library(kernels_${name} OBJECT ${kernels_source}/kernels/target.cpp)
  set_target_properties(kernels_${name} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(kernels_${name} PRIVATE ${kernels_source})
  target_include_directories(kernels_${name} SYSTEM PRIVATE ${KILN_HIGHWAY_HEADERS})
  # Highway 1.0 shuns its portable vectors on g++ 12.2, for a fault in operations that we do not use.
  # Its debug assertions, which a sanitizer turns on, would need its library.
  target_compile_definitions(kernels_${name} PRIVATE KILN_TARGET=${name} HWY_BROKEN_EMU128=0
                             HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES HWY_DISABLE_F16C
                             HWY_IS_DEBUG_BUILD=0)
  # Multiplications are fused only where the source says so, so that encodings come out the same on
  # every processor.
  target_compile_options(kernels_${name} PRIVATE $<IF:$<BOOL:${KILN_SANITIZER}>,-Og,-O2>
                         -ffp-contract=off -fno-math-errno -fopenmp-simd ${ARGN})
  target_link_libraries(kernels_${name} PRIVATE warnings)
  target_sources(kiln_kernels PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(avx2 -mavx2 -mfma -mbmi -mbmi2)
  set(avx512 ${avx2} -mavx512f -mavx512cd -mavx512vl -mavx512bw -mavx512dq)
  add_kernel_target(baseline)
  add_kernel_target(avx2 ${avx2})
  add_kernel_target(avx512 ${avx512})
  add_kernel_target(avx512vnni ${avx512} -mavx512vnni -DKILN_ONLY_INT8)
  add_kernel_target(avx512bf16 ${avx512} -mavx512bf16 -DKILN_ONLY_BFLOAT16)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # Without SVE, whose vectors have no fixed width. Highway 1.0 compiles only with `crypto`, but no
  # kernel uses those instructions.
  add_kernel_target(baseline -march=armv8-a+crypto)
  add_kernel_target(neondot -march=armv8.2-a+crypto+dotprod -DKILN_ONLY_INT8)
  add_kernel_target(neonbf16 -march=armv8.2-a+crypto+bf16 -DKILN_ONLY_BFLOAT16)
else()
  add_kernel_target(baseline)
endif()
