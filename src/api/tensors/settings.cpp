// Settings of the whole process, and facts about libtorch.
#include "api/settings.h"

#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <torch/version.h>

#include <cstdio>
#include <thread>

#include "api/tensors/catalog.h"
#include "os/process.h"
#include "tensor/threads.h"

namespace kiln::api {
namespace {

struct ProcessSetting {
  const char* name;
  Value (*read)();
  void (*write)(Call&, View) = nullptr;
};

bool setting_flag(Call& call, View value) { return args::read<bool>(value, "the value", call); }

int setting_count(Call& call, View value, int64_t least, int64_t most) {
  const auto count = args::read<int64_t>(value, "the value", call);
  if (count < least || count > most)
    call.mismatch("the value", text("from ", least, " to ", most), value);
  return static_cast<int>(count);
}

// OpenMP ends the process if it cannot start a thread.
int setting_threads(Call& call, View value) {
  return setting_count(call, value, 1, std::max(64U, 2 * std::thread::hardware_concurrency()));
}

template <std::atomic<bool>& (*flag)()>
constexpr ProcessSetting flag_setting(const char* name) {
  return {name, [] { return k::boolean(flag()); },
          [](Call& call, View x) { flag() = setting_flag(call, x); }};
}

Value read_determinism() {
  const at::Context& context = at::globalContext();
  if (!context.deterministicAlgorithms()) return k::integer(0);
  return k::integer(context.deterministicAlgorithmsWarnOnly() ? 1 : 2);
}

void write_determinism(Call& call, View value) {
  const int level = setting_count(call, value, 0, 2);
  at::globalContext().setDeterministicAlgorithms(level > 0, level == 1);
}

// libtorch lets this count be set only once, so that is left to the user. Kiln never starts the
// pool.
bool interop_threads_were_set = false;

Value read_interop_threads() {
  const auto count = static_cast<int>(at::get_num_interop_threads());
  return k::integer(interop_threads_were_set ? count : std::min(count, allowed_cpus()));
}

void write_interop_threads(Call& call, View value) {
  at::set_num_interop_threads(setting_threads(call, value));
  interop_threads_were_set = true;
}

bool cudnn_is_usable() { return at::hasCUDA() && at::Context::hasCuDNN(); }

constexpr ProcessSetting process_settings[] = {
    {"mkl", [] { return k::boolean(at::hasMKL()); }},
    {"openmp", [] { return k::boolean(at::hasOpenMP()); }},
    {"threads", [] { return k::integer(at::get_num_threads()); },
     [](Call& call, View x) { tensor::set_thread_count(setting_threads(call, x)); }},
    {"interopthreads", read_interop_threads, write_interop_threads},
    {"mps", [] { return k::boolean(at::hasMPS()); }},
    {"cuda", [] { return k::boolean(at::hasCUDA()); }},
    {"magma", [] { return k::boolean(at::hasMAGMA()); }},
    {"cudnn", [] { return k::boolean(cudnn_is_usable()); }},
    {"cudnnversion",
     [] { return k::integer(cudnn_is_usable() ? at::Context::versionCuDNN() : kdb::null_long); }},
    {"cudadevices", [] { return k::integer(at::detail::getCUDAHooks().deviceCount()); }},
    {"benchmark", [] { return k::boolean(at::globalContext().benchmarkCuDNN()); },
     [](Call& call, View x) { at::globalContext().setBenchmarkCuDNN(setting_flag(call, x)); }},
    {"deterministic", read_determinism, write_determinism},
    {"cudnndeterministic", [] { return k::boolean(at::globalContext().deterministicCuDNN()); },
     [](Call& call, View x) { at::globalContext().setDeterministicCuDNN(setting_flag(call, x)); }},
    flag_setting<show_stack_frames>("stackframe"),
    flag_setting<show_all_options>("alloptions"),
    flag_setting<tensor::complex_first>("complexfirst"),
};

Value read_or_change_setting(Call& call, View x) {
  if (x.is_nothing()) {
    k::Dictionary all;
    for (const ProcessSetting& setting : process_settings) all.add(setting.name, setting.read());
    return std::move(all).finish();
  }
  Reader arguments(x, call);
  const auto& setting =
      find_named(process_settings, "setting", arguments.need<std::string>("name"));
  if (arguments.done()) return setting.read();
  const View value = arguments.next("value");
  arguments.finish();
  if (!setting.write) fail("`", setting.name, " cannot be changed");
  setting.write(call, value);
  return k::null();
}

Value libtorch_configuration(Call& call, View x) {
  if (!x.is_nothing()) call.mismatch("the argument", "[] or ()", x);
  const std::string report = at::show_config() + "\n" + at::get_parallel_info();
  if (x.is_null()) {
    std::fputs(report.c_str(), stderr);
    return k::null();
  }
  k::List lines;
  std::istringstream stream(report);
  for (std::string line; std::getline(stream, line);) lines.add(k::string(line));
  return std::move(lines).general();
}

Value libtorch_version(Call& call, View x) {
  if (!x.is_nothing()) call.mismatch("the argument", "[] or ()", x);
  if (!x.is_null()) return k::string(TORCH_VERSION);
  return k::number((TORCH_VERSION_MAJOR * 10000 + TORCH_VERSION_MINOR * 100 + TORCH_VERSION_PATCH) /
                   1e4);
}

}  // namespace

void add_setting_functions(Functions& functions) {
  add(functions,
      {
          {"config", "[] | ()", "How libtorch was built: [] prints it, () gives it as strings.",
           libtorch_configuration, Access::reads},
          {"setting", "[] | name | (name;value)", "Reads or changes the settings of the process.",
           read_or_change_setting},
          {"version", "[] | ()", "libtorch's version: [] as a float, () as a string.",
           libtorch_version, Access::reads},
      });
}

}  // namespace kiln::api
