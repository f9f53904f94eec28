#include "ops/aten/choice.h"

namespace kiln::ops::aten {
namespace {

struct Attempt {
  Choice choice;
  int distance = 0;
  // How many values were placed, and what then went wrong. The words are put together only if no
  // overload fits.
  size_t placed = 0;
  std::function<std::string()> complaint;
};

// Beside a tensor, an atom goes to the overload for two tensors, as it does in Python. That one
// widens the result for a number that the tensor's type cannot hold.
bool prefers_tensor(const Signature& signature, const Argument& argument) {
  return signature.pointwise && argument.name == "other" && argument.kind == Kind::tensor;
}

Attempt attempt(const Signature& signature, std::span<const Operand> positional,
                std::span<const Keyword> keywords, args::Objects& objects) {
  const std::vector<Argument>& arguments = signature.arguments;
  Attempt result{.choice = {&signature, std::vector<const Operand*>(arguments.size())}};
  const auto place = [&](const Argument& argument, const Operand& operand) {
    const Operand*& taken = result.choice.operands[&argument - arguments.data()];
    if (taken) {
      result.complaint = [&argument] { return argument.name + " is given twice"; };
    } else if (const auto nearness = distance(argument, operand, objects)) {
      taken = &operand;
      result.distance += prefers_tensor(signature, argument) ? 0 : *nearness;
      ++result.placed;
    } else {
      result.complaint = [&argument, &operand, &objects] {
        return text(argument.name, " must be ", argument.expected(), ", got ",
                    objects.describe(operand.view));
      };
    }
  };

  for (size_t i = 0; i < positional.size() && !result.complaint; ++i) {
    if (i < arguments.size() && !arguments[i].by_name_only) {
      place(arguments[i], positional[i]);
    } else {
      result.complaint = [i, given = positional.size()] {
        return text("expected at most ", counted(static_cast<int64_t>(i), "argument"),
                    " by position, got ", given);
      };
    }
  }
  for (const Keyword& keyword : keywords) {
    if (result.complaint) break;
    if (const Argument* argument = signature.find(keyword.name)) {
      place(*argument, keyword.operand);
    } else {
      result.complaint = [&keyword] { return "there is no argument `" + keyword.name; };
    }
  }
  for (size_t i = 0; i < arguments.size() && !result.complaint; ++i) {
    if (result.choice.operands[i] || arguments[i].has_default) continue;
    result.complaint = [&argument = arguments[i]] { return argument.name + " is missing"; };
  }
  return result;
}

// q keeps only so much of a message. Overloads with outputs are the first to go.
[[noreturn]] void fail_choice(Signatures signatures, const std::string& complaint) {
  constexpr size_t most_bytes = 900;
  const std::string name = signatures.front()->name;
  std::ranges::stable_partition(signatures, [](const auto* item) { return item->outputs == 0; });
  std::string message = text(name, ": ", complaint.substr(0, 200), "; the signatures are ");
  for (const Signature* signature : signatures) {
    if (signature != signatures.front()) message += " | ";
    const std::string usage = signature->usage();
    if (message.size() + usage.size() > most_bytes) fail(message, "see help`aten`", name);
    message += usage;
  }
  fail(message);
}

}  // namespace

Choice choose(const Signatures& signatures, std::span<const Operand> positional,
              std::span<const Keyword> keywords, args::Objects& objects) {
  std::vector<Attempt> attempts;
  attempts.reserve(signatures.size());
  for (const Signature* signature : signatures) {
    attempts.push_back(attempt(*signature, positional, keywords, objects));
  }
  Attempt& best = *std::ranges::min_element(attempts, {}, [](const Attempt& item) {
    return std::tuple(bool(item.complaint), -static_cast<int64_t>(item.placed), item.distance);
  });
  if (best.complaint) fail_choice(signatures, best.complaint());
  return std::move(best.choice);
}

}  // namespace kiln::ops::aten
