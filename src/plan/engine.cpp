// The only file that knows libxsmm, whose interface changes in version 2.
#include "plan/engine.h"

#include <ATen/Version.h>

#include <cstring>
#include <mutex>

#ifdef KILN_HAS_LIBXSMM
#include <dlfcn.h>
#include <libxsmm.h>
#include <unistd.h>
#endif

namespace kiln::plan {

const Kernels& kernels() {
  static const Kernels& chosen = []() -> const Kernels& {
    const std::string capability = at::get_cpu_capability();
    if (capability == "AVX512") return avx512_kernels;
    return capability == "AVX2" ? avx2_kernels : baseline_kernels;
  }();
  return chosen;
}

bool uses_libxsmm() { return is_built_with_libxsmm() && &kernels() != &baseline_kernels; }

#ifdef KILN_HAS_LIBXSMM

namespace {

// As it loads, libxsmm puts OMP_PROC_BIND=TRUE in the environment, and OpenMP would then hold the
// host's thread to one CPU. What it has put there is told from the user's by lying in its memory.
[[gnu::constructor]] void undo_libxsmm_environment() {
  libxsmm_init();
  Dl_info library{};
  if (!dladdr(reinterpret_cast<void*>(&libxsmm_init), &library)) return;
  std::vector<std::string> added;
  for (char** entry = environ; entry && *entry; ++entry) {
    Dl_info owner{};
    if (dladdr(*entry, &owner) && owner.dli_fbase == library.dli_fbase) {
      added.emplace_back(*entry, std::strcspn(*entry, "="));
    }
  }
  for (const std::string& name : added) unsetenv(name.c_str());
}

}  // namespace

bool is_built_with_libxsmm() { return true; }

Product::Product(ProductShape shape) : shape_(shape) {
  // Its kernels address their operands with 32 bits.
  const int64_t reach =
      std::max(int64_t{shape.k} * shape.lda, int64_t{shape.n} * std::max(shape.ldb, shape.ldc));
  if (!uses_libxsmm() || reach > (1 << 28)) return;
  static std::once_flag started;
  std::call_once(started, [] {
    libxsmm_set_target_archid(&kernels() == &avx2_kernels ? LIBXSMM_X86_AVX2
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

}  // namespace kiln::plan
