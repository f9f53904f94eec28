// The only file that knows libxsmm, whose interface changes in version 2.
#include "runtime/engine.h"

#include <mutex>
#include <string_view>
#include <thread>

#ifdef KILN_HAS_LIBXSMM
#include <libxsmm.h>
#endif

namespace kiln::runtime {

bool uses_libxsmm() {
  return is_built_with_libxsmm() && std::string_view(kernels().name).starts_with("avx");
}

#ifdef KILN_HAS_LIBXSMM

// The linker sends libxsmm's calls of two functions here: see cmake/libxsmm.cmake.
// NOLINTBEGIN(bugprone-reserved-identifier)

// As it loads, libxsmm would put OMP_PROC_BIND=TRUE in the host's environment, and OpenMP would
// then hold the host's thread to one CPU.
extern "C" int __wrap_putenv(char*) { return 0; }

// conda-forge's archive calls pthread_yield, which glibc has not let programs link to since 2.34.
extern "C" int __wrap_pthread_yield() {
  std::this_thread::yield();
  return 0;
}

// NOLINTEND(bugprone-reserved-identifier)

bool is_built_with_libxsmm() { return true; }

Product::Product(ProductShape shape) : shape_(shape) {
  // libxsmm's kernels address their operands with 32-bit offsets.
  const int64_t reach =
      std::max(int64_t{shape.k} * shape.lda, int64_t{shape.n} * std::max(shape.ldb, shape.ldc));
  if (!uses_libxsmm() || reach > (1 << 28)) return;
  static std::once_flag started;
  std::call_once(started, [] {
    libxsmm_set_target_archid(std::string_view(kernels().name) == "avx2" ? LIBXSMM_X86_AVX2
                                                                         : LIBXSMM_X86_AVX512_CORE);
  });
  const float alpha = 1;
  const float beta = 0;
  const int flags = LIBXSMM_GEMM_FLAG_NONE;
  const int prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
  jitted_ = libxsmm_smmdispatch(shape.m, shape.n, shape.k, &shape.lda, &shape.ldb, &shape.ldc,
                                &alpha, &beta, &flags, &prefetch);
}

#else

bool is_built_with_libxsmm() { return false; }

Product::Product(ProductShape shape) : shape_(shape) {}

#endif

}  // namespace kiln::runtime
