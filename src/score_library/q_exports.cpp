// The entry points of kilnscore.so, which scores saved plans in q without libtorch.
#include <array>
#include <cstdio>

#include "args/path.h"
#include "k/mapped.h"
#include "k/workspace.h"
#include "plan/file.h"
#include "score_api/functions.h"
#include "score_api/list_form.h"

namespace kiln::api {
namespace {

// A handle is a foreign object, whose two slots hold its destructor and this pointer. q keeps an
// argument alive during a call, so the handle is the plan's only owner.
kdb::K release_plan(kdb::K foreign) noexcept {
  delete kdb::items<plan::PlanPointer*>(foreign)[1];
  return nullptr;
}

Value handle_on(plan::PlanPointer plan) {
  auto owner = std::make_unique<plan::PlanPointer>(std::move(plan));
  const kdb::K foreign = kdb::knk(2, release_plan, owner.release());
  foreign->t = k::type::foreign;
  return Value::adopt(foreign);
}

plan::Plan* plan_in(View value) {
  const kdb::K raw = value.raw();
  if (raw->t != k::type::foreign || raw->n != 2) return nullptr;
  if (kdb::items<decltype(&release_plan)>(raw)[0] != release_plan) return nullptr;
  return kdb::items<plan::PlanPointer*>(raw)[1]->get();
}

class ScoreCall final : public PlanCall {
 public:
  using PlanCall::PlanCall;

  plan::Plan& need_plan(View value, std::string_view name) override {
    if (plan::Plan* found = plan_in(value)) return *found;
    args::fail_mismatch(name, "a plan that kilnscore has loaded", value, *this);
  }
  std::any resolve(View) override { return {}; }
  std::string describe(View value) override {
    return plan_in(value) ? "a plan" : k::describe(value);
  }
  std::optional<Value> dimension_indices(View) override { return std::nullopt; }
};

Value load_plan_file(PlanCall& call, View x) {
  Reader arguments(x.string() ? k::Items::single(x) : k::Items(x), call);
  const auto path = arguments.need<Path>("the file");
  arguments.finish();
  return handle_on(plan::load_plan(path, kdb::ss));
}

Value save_plan_file(PlanCall& call, View first) {
  const auto path = args::read<Path>(first, "the file", call);
  plan::save_plan(path, call.need_plan(call.argument(1), "what is saved"));
  return args::Codec<Path>::write(path);
}

const std::vector<PlanFunction>& exported_functions() {
  static const std::vector<PlanFunction> all = [] {
    std::vector<PlanFunction> functions{
        {"load", "file", "", load_plan_file},
        {"save", "[file;plan] | (file;plan)", "", save_plan_file, 2}};
    std::ranges::copy(plan_functions(), std::back_inserter(functions));
    return functions;
  }();
  return all;
}

// Runs `body`, giving its result to q, or signalling its exception under the function's name.
template <class Body>
kdb::K guarded(const PlanFunction& function, const Body& body) noexcept {
  thread_local std::array<char, 1024> message;  // krr keeps only the pointer
  const auto signal = [&](const char* what, const char* link = "", const char* forms = "") {
    std::snprintf(message.data(), message.size(), "%s: %s%s%s", function.name, what, link, forms);
    return kdb::krr(message.data());
  };
  try {
    k::check_workspace_has_room(k::small_result_bytes);
    const k::MappedItemScope mapped_items;
    return body().release();
  } catch (const UsageError& error) {
    return signal(error.what(), "; the forms are ", function.forms);
  } catch (const std::bad_alloc&) {
    return signal("out of memory");
  } catch (const std::exception& error) {
    return signal(error.what());
  } catch (...) {
    return signal("failed");
  }
}

Value run_function(const PlanFunction& function, Views arguments) {
  ScoreCall call(arguments);
  return function.run(call, arguments.front());
}

// `dl` takes a bare function pointer, so every export has entries of its own.
template <size_t index, class... Arguments>
kdb::K entry(Arguments... arguments) {
  const PlanFunction& function = exported_functions()[index];
  return guarded(function, [&] { return run_function(function, std::array{View(arguments)...}); });
}

template <size_t index>
kdb::K either_form_entry(kdb::K given) {
  const PlanFunction& function = exported_functions()[index];
  const FixedRank fixed{reinterpret_cast<void*>(entry<index, kdb::K, kdb::K>), 2,
                        [](View list) { return list.type() == k::type::character; }};
  return guarded(function, [&] {
    return apply_in_either_form(fixed, View(given),
                                [&](Views all) { return run_function(function, all); });
  });
}

template <size_t index>
void add_export(k::Dictionary& exports) {
  if (index >= exported_functions().size()) return;
  const PlanFunction& function = exported_functions()[index];
  const auto of_rank = [&](auto* entry) {
    return Value::adopt(kdb::dl(reinterpret_cast<void*>(entry), function.rank));
  };
  exports.add(function.name,
              function.rank == 1 ? of_rank(entry<index, kdb::K>)
              : function.has_list_form
                  ? variadic_function(reinterpret_cast<void*>(either_form_entry<index>))
                  : of_rank(entry<index, kdb::K, kdb::K>));
}

template <size_t... indices>
Value export_dictionary(std::index_sequence<indices...>) {
  if (exported_functions().size() > sizeof...(indices)) fail("there is no room for its functions");
  k::Dictionary exports;
  (add_export<indices>(exports), ...);
  return std::move(exports).finish();
}

}  // namespace
}  // namespace kiln::api

#pragma GCC visibility push(default)
extern "C" {

// What kilnscore.q binds to .kiln.
kdb::K api(kdb::K /*unused*/) {
  using namespace kiln::api;
  return guarded({.name = "kilnscore"},
                 [] { return export_dictionary(std::make_index_sequence<12>()); });
}

// The same, as a KDB-X module: kiln:use`kilnscore
kdb::K kexport(kdb::K unused) { return api(unused); }
}
#pragma GCC visibility pop
