#include "ops/name_patterns.h"

#include <algorithm>

namespace kiln::ops {
namespace {

bool fits_pattern(std::string_view name, std::string_view pattern) {
  const bool open_start = pattern.starts_with('*');
  const bool open_end = pattern.ends_with('*');
  pattern = pattern.substr(open_start, pattern.size() - open_start - open_end);
  if (open_start && open_end) return name.find(pattern) != std::string_view::npos;
  if (open_end) return name.starts_with(pattern);
  if (name.ends_with('_') && !pattern.ends_with('_')) name.remove_suffix(1);
  return open_start ? name.ends_with(pattern) : name == pattern;
}

}  // namespace

bool is_among(std::string_view name, std::string_view patterns) {
  for (size_t start = 0, end = 0; start < patterns.size(); start = end + 1) {
    end = std::min(patterns.find(' ', start), patterns.size());
    if (fits_pattern(name, patterns.substr(start, end - start))) return true;
  }
  return false;
}

}  // namespace kiln::ops
