// Global variables. As in kdb+, the root and every namespace is a dictionary.
#pragma once

#include <vector>

#include "core/value.h"

namespace q {

// A name resolved against a namespace, as a path of dictionary keys.
class GlobalName {
 public:
  GlobalName() = default;
  GlobalName(std::string_view name, Symbol context);
  explicit GlobalName(std::string_view name);

  // An empty Value if the name is undefined.
  Value find() const;
  Value get() const;
  void set(Value value) const;

  // Where the value is stored, for changing it in place, or null if it has no slot of its own. The
  // pointer is valid only until q code next runs.
  Value* slot() const;

  const std::string& spelling() const { return spelling_; }

 private:
  struct Step {
    Symbol key;
    mutable Count hint = 0;  // where the key was last found
  };
  bool names_callback() const;
  static Count locate(const Value& dictionary, const Step& step);
  static void store(Value& dictionary, std::span<const Step> path, Value value);

  std::string spelling_;
  bool absolute_ = false;
  std::vector<Step> path_;
};

inline Value get_global(std::string_view name) { return GlobalName(name).get(); }

// What `x.field` means: an entry, a column or a part of a temporal value. Empty if there is none.
Value dotted_field(const Value& x, Symbol field);

// The namespace chosen by `\d`, without its dot; empty for the root.
Symbol& current_context();

// The value of a name in `.q`, or an empty Value.
Value find_keyword(Symbol name);
bool is_reserved(Symbol name);

// Whether a name within `.z` is one that a script may define.
bool is_callback(std::string_view name);

// The names of the top-level namespaces.
Value namespace_names();

// Drops every variable, so that a program that embeds the interpreter can start afresh.
void clear_globals();

}  // namespace q
