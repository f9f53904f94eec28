#include "base/error.h"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace kiln {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 0; i < to.size(); ++i) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[i]));
      const size_t best = std::min({diagonal + (same ? 0 : 1), row[i] + 1, row[i + 1] + 1});
      diagonal = row[i + 1];
      row[i + 1] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) result.append(i ? separator : "").append(parts[i]);
  return result;
}

std::string counted(int64_t count, std::string_view noun) {
  return text(count, " ", noun, count == 1 ? "" : "s");
}

std::string sizes_text(std::span<const int64_t> sizes) {
  std::vector<std::string> parts;
  for (const int64_t size : sizes) parts.push_back(std::to_string(size));
  return parts.empty() ? "a scalar" : joined(parts, " x ");
}

void fail_unknown(std::string_view what, std::string_view name,
                  const std::vector<std::string>& known) {
  constexpr size_t longest_name = 80;
  constexpr size_t longest_listing = 24;
  name = name.substr(0, longest_name);
  const auto distance = [&](const std::string& other) { return edit_distance(name, other); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  std::string hint;
  if (nearest != known.end() && distance(*nearest) <= std::max<size_t>(2, name.size() / 2)) {
    hint = text("; did you mean `", *nearest, "?");
  } else if (!known.empty() && known.size() <= longest_listing) {
    hint = text("; expected one of `", joined(known, "`"));
  }
  fail("unknown ", what, " `", name, hint);
}

}  // namespace kiln
