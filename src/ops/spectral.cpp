// Rows of the op table for the Fourier transforms of torch.fft.
#include "ops/op.h"

namespace kiln::ops {

Ops spectral_ops() {
  Ops ops = {
      simple("fftshift", "fft_fftshift", "x dims", Output::no),
      simple("ifftshift", "fft_ifftshift", "x dims", Output::no),
  };
  for (const std::string transform : {"fft", "ifft", "rfft", "irfft", "hfft", "ihfft"}) {
    for (const char* rank : {"", "2", "n"}) {
      const std::string name = transform + rank;
      const char* arguments = *rank ? "x size dims norm" : "x n dim norm";
      ops.push_back(simple(name, "fft_" + name, arguments));
    }
  }
  return ops;
}

}  // namespace kiln::ops
