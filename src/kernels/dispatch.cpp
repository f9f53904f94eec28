// The one place that asks what the processor can do. The checks match the flags in
// cmake/kernels.cmake.
#include <cstdlib>
#include <string_view>

#include "kernels/targets.h"

#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace kiln::runtime {
namespace {

// `most` is the value of ATEN_CPU_CAPABILITY.
Kernels widest_kernels(std::string_view most) {
  Kernels chosen = targets::baseline;
  if (most == "default") return chosen;
#if defined(__x86_64__)
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool has_avx512 = __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512cd") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  if (!has_avx2) return chosen;
  if (!has_avx512 || most == "avx2") return targets::avx2;
  chosen = targets::avx512;
  if (__builtin_cpu_supports("avx512vnni")) chosen.int8 = targets::avx512vnni;
  if (__builtin_cpu_supports("avx512bf16")) chosen.bfloat16 = targets::avx512bf16;
#elif defined(__aarch64__)
  if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) chosen.int8 = targets::neondot;
  if (getauxval(AT_HWCAP2) & HWCAP2_BF16) chosen.bfloat16 = targets::neonbf16;
#endif
  return chosen;
}

}  // namespace

const Kernels& kernels() {
  static const Kernels chosen = [] {
    const char* most = std::getenv("ATEN_CPU_CAPABILITY");
    return widest_kernels(most ? most : "");
  }();
  return chosen;
}

}  // namespace kiln::runtime
