// An option whose value defines another module, by its type and options.
#pragma once

#include "args/signature.h"

namespace kiln::args {

struct Definition {
  std::string type;  // empty if none was given
  Options options;
  std::any original;  // set if it was read from a handle
};

// Looks up the types that a nested definition may name.
struct Catalog {
  const Signature& (*signature)(const std::string& type);
  // Empty if the object behind a handle is of another class.
  std::optional<Definition> (*of_object)(const std::any& object);
  // The only type allowed, which the user may then omit. Null allows any.
  const char* only_type;
};

// From a handle, a list of options after any type and name, a dictionary of options, or a
// dictionary of `module and `options.
std::optional<Definition> read_definition(View value, const Catalog& catalog, Objects& objects);
Value write_definition(const Definition& definition, const Catalog& catalog);

template <const Catalog& catalog>
struct Nested : Definition {};

template <const Catalog& catalog>
struct Codec<Nested<catalog>> {
  static std::string expected() {
    return text("the definition of ", catalog.only_type ? catalog.only_type : "a module",
                ", or a handle on one");
  }
  static std::optional<Nested<catalog>> read(View value, Objects& objects) {
    auto definition = read_definition(value, catalog, objects);
    if (!definition) return std::nullopt;
    return Nested<catalog>{std::move(*definition)};
  }
  static Value write(const Nested<catalog>& item) { return write_definition(item, catalog); }
};

}  // namespace kiln::args
