#include "api/boundary.h"

#include <cstdio>
#include <mutex>
#include <unordered_set>

#include "api/settings.h"
#include "tensor/linked.h"

namespace kiln::api {
namespace {

// libtorch's messages for users are kept. Those meant for its developers are put in plain words.
std::string plain_words(std::string_view message) {
  constexpr std::pair<std::string_view, std::string_view> rewordings[] = {
      {"CUDA out of memory", "out of GPU memory"},
      {"allocate memory", "out of memory"},
      {"size calculation overflowed", "the size is too large"},
      {"INTERNAL ASSERT", "libtorch cannot do this with these arguments"},
      {"from the 'Sparse", "this is not available for sparse tensors"},
      {"data pointer of Tensor (e.g. FakeTensor", tensor::linked_is_read_only},
  };
  for (const auto& [sign, words] : rewordings) {
    if (message.find(sign) != std::string_view::npos) return std::string(words);
  }
  constexpr std::pair<std::string_view, std::string_view> type_names[] = {
      {"c10::complex<float>", "cfloat"},
      {"c10::complex<double>", "cdouble"},
      {"c10::complex<c10::Half>", "chalf"},
      {"c10::Half", "half"},
      {"c10::BFloat16", "bfloat16"},
      {"c10::", ""},
      {"at::", ""},
      {"std::", ""},
  };
  std::string line(message.substr(0, message.find('\n')));
  for (const auto& [in_cpp, in_q] : type_names) {
    for (size_t at = 0; (at = line.find(in_cpp, at)) != std::string::npos;) {
      line.replace(at, in_cpp.size(), in_q);
    }
  }
  return line;
}

// libtorch would print each warning every time, with its own file and line.
class WarningPrinter : public c10::WarningHandler {
 public:
  explicit WarningPrinter(const Function& function) : function_(function) {}

  void process(const c10::Warning& warning) override {
    constexpr size_t most_warnings = 100;
    static std::mutex mutex;
    static std::unordered_set<std::string> printed;
    const std::string words = plain_words(warning.msg());
    const std::scoped_lock lock(mutex);
    if (printed.size() < most_warnings && printed.insert(words).second) {
      std::fprintf(stderr, "%s: warning: %s\n", function_.name.c_str(), words.c_str());
    }
  }

 private:
  const Function& function_;
};

std::string current_message(const Function& function) {
  const std::string prefix = function.name + ": ";
  try {
    throw;
  } catch (const StaleHandle& error) {
    return error.what();
  } catch (const UsageError& error) {
    return text(prefix, error.what(), "; the forms are ", function.usage());
  } catch (const Error& error) {
    return prefix + error.what();
  } catch (const c10::Error& error) {
    if (show_stack_frames()) return prefix + error.what();
    return prefix + plain_words(error.what_without_backtrace());
  } catch (const std::bad_alloc&) {
    return prefix + "out of memory";
  } catch (const std::length_error&) {
    return prefix + "the size is too large";
  } catch (const std::exception& error) {
    return prefix + plain_words(error.what());
  }
}

}  // namespace

kdb::K guard(const Function& function, c10::function_ref<Value()> body) noexcept {
  // krr keeps only the pointer. The name in front also keeps a message from being one of the
  // words that q reserves: stop, abort and stack.
  thread_local char message[1024];
  try {
    try {
      WarningPrinter printer(function);
      const c10::WarningUtils::WarningHandlerGuard warnings(&printer);
      return body().release();
    } catch (...) {
      std::snprintf(message, sizeof message, "%s", current_message(function).c_str());
    }
  } catch (...) {
    std::snprintf(message, sizeof message, "%s: failed", function.name.c_str());
  }
  return kdb::krr(message);
}

}  // namespace kiln::api
