// The named options of a function such as `fit`, whose options are spread over several signatures.
#pragma once

#include "api/call.h"
#include "args/signature.h"

namespace kiln::api {

using Signatures = std::vector<const args::Signature*>;

class OptionSet {
 public:
  // Fails on a name that none of the signatures has.
  OptionSet(Call& call, View options, const Signatures& signatures);

  std::optional<View> find(std::string_view name) const;
  // Removes an option whose value the caller reads itself, and its signature cannot.
  void remove(std::string_view name);

  // Returns `start`, updated with the given options that belong to `signature`.
  template <class Struct>
  Struct read(const args::Signature& signature, Struct start = {}) const {
    return std::any_cast<Struct>(signature.update(std::move(start), entries_of(signature), *call_));
  }
  std::vector<k::Entry> entries_of(const args::Signature& signature) const;

 private:
  Call* call_;
  std::shared_ptr<const k::Entries> held_;
  std::vector<k::Entry> entries_;
};

}  // namespace kiln::api
