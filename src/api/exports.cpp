// The library's entry points. Each gives q a dictionary of names and functions.
#include <mutex>

#include "api/boundary.h"
#include "k/mapped.h"
#include "k/workspace.h"
#include "score_api/list_form.h"
#include "tensor/allocator.h"
#include "tensor/linked.h"
#include "tensor/threads.h"

namespace kiln::api {
namespace {

struct Export {
  const Function* function = nullptr;
  Ownership ownership = Ownership::manual;
  // If set, this export takes one argument: the list of the arguments that q was given. The pointer
  // is the function's entry of fixed rank, from which projections are made.
  void* fixed_rank_entry = nullptr;
};

[[gnu::always_inline]] inline Value run_export(const Export& target, Views arguments) {
  k::check_workspace_has_room(k::small_result_bytes);
  tensor::release_dropped_links();
  const ObjectLock lock(target.function->access);
  tensor::follow_thread_count();
  Call call(target.ownership, arguments);
  Value result = target.function->run(call, arguments.front());
  call.succeed();
  return result;
}

[[gnu::noinline]] kdb::K invoke(const Export& target, std::initializer_list<View> arguments) {
  return guard(*target.function, [&] {
    const k::MappedItemScope mapped_items;
    if (!target.fixed_rank_entry) return run_export(target, {arguments.begin(), arguments.size()});
    const FixedRank fixed{target.fixed_rank_entry, target.function->rank, tensor::is_array};
    return apply_in_either_form(fixed, *arguments.begin(),
                                [&](Views all) { return run_export(target, all); });
  });
}

// `dl` takes a bare function pointer, so every export needs a small function of its own.
template <size_t capacity, class... Arguments>
class Trampolines {
 public:
  static void* assign(Export target) {
    static const auto entries = addresses(std::make_index_sequence<capacity>());
    if (used_ == capacity) fail("there is no room to export ", target.function->name);
    targets_[used_] = target;
    return reinterpret_cast<void*>(entries[used_++]);
  }

 private:
  template <size_t index>
  static kdb::K entry(Arguments... arguments) {
    return invoke(targets_[index], {View(arguments)...});
  }

  template <size_t... indices>
  static constexpr auto addresses(std::index_sequence<indices...>) {
    return std::array<kdb::K (*)(Arguments...), capacity>{entry<indices>...};
  }

  static inline std::array<Export, capacity> targets_;
  static inline size_t used_ = 0;
};

bool has_list_form(const Function& function, Ownership ownership) {
  return ownership == Ownership::automatic && function.rank > 1 && function.has_list_form;
}

void* trampoline_for(Export target) {
  using kdb::K;
  using Unary = Trampolines<1024, K>;
  if (target.function->rank == 1) return Unary::assign(target);
  void* const entry = target.function->rank == 2 ? Trampolines<32, K, K>::assign(target)
                                                 : Trampolines<8, K, K, K>::assign(target);
  if (!has_list_form(*target.function, target.ownership)) return entry;
  target.fixed_rank_entry = entry;
  return Unary::assign(target);
}

Value exported_functions(Ownership ownership) {
  static std::mutex mutex;
  static std::array<std::vector<void*>, 2> assigned;
  const std::scoped_lock lock(mutex);
  std::vector<void*>& entries = assigned[static_cast<size_t>(ownership)];
  k::Dictionary result;
  const Functions& functions = all_functions();
  for (size_t i = 0; i < functions.size(); ++i) {
    if (ownership == Ownership::manual && !functions[i].in_ktorch) break;  // those come first
    if (i == entries.size()) entries.push_back(trampoline_for({&functions[i], ownership}));
    result.add(functions[i].name, has_list_form(functions[i], ownership)
                                      ? variadic_function(entries[i])
                                      : Value::adopt(kdb::dl(entries[i], functions[i].rank)));
  }
  return std::move(result).finish();
}

kdb::K entry_point(Ownership ownership) noexcept {
  return guard({.name = "kiln"}, [&] {
    static std::once_flag set_up;
    std::call_once(set_up, [] {
      tensor::fit_threads_to_affinity();
      tensor::install_caching_allocator();
    });
    return exported_functions(ownership);
  });
}

}  // namespace
}  // namespace kiln::api

#pragma GCC visibility push(default)
extern "C" {

// ktorch's interface: (`ktorch 2:`fns,1)[]
kdb::K fns(kdb::K /*unused*/) { return kiln::api::entry_point(kiln::api::Ownership::manual); }

// Kiln's own, which kiln.q binds to .kiln.
kdb::K api(kdb::K /*unused*/) { return kiln::api::entry_point(kiln::api::Ownership::automatic); }

// The same, as a KDB-X module: kiln:use`kiln
kdb::K kexport(kdb::K unused) { return api(unused); }
}
#pragma GCC visibility pop
