// Tensors for signal processing that are made from a length: windows and sample frequencies.
#include "api/math/catalog.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

int64_t read_signal_length(Reader& reader) {
  const auto length = reader.need<int64_t>("n");
  if (length < 0) fail("n must not be negative, got ", length);
  constexpr double copies = 4;  // the result, and the terms that it is the sum of
  check_fits_in_memory(copies * static_cast<double>(length) * sizeof(double), "the result");
  return length;
}

using WindowMaker = std::function<Tensor(at::TensorOptions)>;
// Reads the window's own arguments, and leaves the rest.
using WindowReader = WindowMaker (*)(int64_t length, bool periodic, Reader&);

Value made_with_options(Call& call, Reader& reader, const WindowMaker& make) {
  const auto properties = reader.maybe<tensor::Properties>().value_or(tensor::Properties());
  reader.finish();
  return call.handle(properties.apply(
      make(at::TensorOptions().dtype(properties.dtype).device(properties.device))));
}

Function window_row(const std::string& name, const char* own_arguments, WindowReader read_own) {
  const auto run = [read_own](Call& call, View x) {
    Reader reader(x, call);
    const int64_t length = read_signal_length(reader);
    const auto periodic = reader.maybe<bool>();
    return made_with_options(call, reader, read_own(length, periodic.value_or(true), reader));
  };
  return {name, text("n | (n;periodic=1b;", own_arguments, "opts?)"),
          "As torch." + name + "_window.", run, Access::reads};
}

template <Tensor (*Make)(int64_t, bool, at::TensorOptions)>
WindowMaker plain_window(int64_t length, bool periodic, Reader&) {
  return std::bind_front(Make, length, periodic);
}

WindowMaker read_hamming(int64_t length, bool periodic, Reader& reader) {
  const double alpha = reader.maybe<double>().value_or(0.54);
  const double beta = reader.maybe<double>().value_or(0.46);
  return [=](at::TensorOptions options) {
    return at::hamming_window(length, periodic, alpha, beta, options);
  };
}

WindowMaker read_kaiser(int64_t length, bool periodic, Reader& reader) {
  const double beta = reader.maybe<double>().value_or(12);
  return
      [=](at::TensorOptions options) { return at::kaiser_window(length, periodic, beta, options); };
}

Function frequencies_row(const std::string& name,
                         Tensor (*make)(int64_t, double, at::TensorOptions)) {
  const auto run = [make](Call& call, View x) {
    Reader reader(x, call);
    const int64_t length = read_signal_length(reader);
    const double spacing = reader.maybe<double>().value_or(1);
    if (reader.remaining() != 1 || !call.object(reader.peek("out"))) {
      return made_with_options(call, reader, std::bind_front(make, length, spacing));
    }
    const Tensor output = call.tensor(reader.next("out"), "out");
    const auto type = output.is_floating_point() ? output.scalar_type() : at::kDouble;
    write_output(output, make(length, spacing, at::dtype(type)));
    return k::null();
  };
  return {name, "n | (n;spacing=1;opts?) | (n;spacing=1;out)", "As torch.fft." + name + ".", run,
          Access::reads};
}

}  // namespace

void add_window_functions(Functions& functions) {
  add(functions, {
                     window_row("bartlett", "", plain_window<at::bartlett_window>),
                     window_row("blackman", "", plain_window<at::blackman_window>),
                     window_row("hann", "", plain_window<at::hann_window>),
                     window_row("hamming", "alpha=0.54;beta=0.46;", read_hamming),
                     window_row("kaiser", "beta=12;", read_kaiser),
                     frequencies_row("fftfreq", at::fft_fftfreq),
                     frequencies_row("rfftfreq", at::fft_rfftfreq),
                 });
}

}  // namespace kiln::api
