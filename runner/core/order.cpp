#include "core/order.h"

#include <bit>
#include <numeric>

#include "core/function.h"

namespace q {
namespace {

template <class Item>
int three_way(Item x, Item y) {
  return (y < x) - (x < y);
}

// An unsigned sort key that orders and distinguishes numbers as q does: nulls are equal and least.
template <class Item>
uint64_t ordinal(Item number) {
  constexpr uint64_t sign = uint64_t{1} << 63;
  if constexpr (std::is_floating_point_v<Item>) {
    if (std::isnan(number)) return 0;
    const auto bits = std::bit_cast<uint64_t>(number == 0 ? 0.0 : static_cast<double>(number));
    return bits & sign ? ~bits : bits | sign;
  } else {
    return static_cast<uint64_t>(static_cast<int64_t>(number)) ^ sign;
  }
}

template <class Item>
int compare_items(const Item& x, const Item& y) {
  if constexpr (std::is_same_v<Item, Value>) {
    return compare(x, y);
  } else if constexpr (std::is_same_v<Item, Symbol>) {
    return x == y ? 0 : std::strcmp(x, y);
  } else if constexpr (std::is_same_v<Item, Guid>) {
    return std::memcmp(&x, &y, sizeof x);
  } else {
    return three_way(ordinal(x), ordinal(y));
  }
}

template <class Item>
bool same_item(const Item& x, const Item& y) {
  if constexpr (std::is_integral_v<Item> || std::is_pointer_v<Item>) {
    return x == y;
  } else {
    return compare_items(x, y) == 0;
  }
}

template <class Item>
uint64_t hash_item(const Item& x) {
  if constexpr (std::is_same_v<Item, Value>) {
    check_stack();
    if (x.item_type() == type::enumeration) return hash_item(resolve(x));
    if (x.is(type::table)) return hash_item(column_dictionary(x));
    if (x.is_function()) return x.type();
    return with_item(x.is_flat() ? x.item_type() : type::list, [&]<class Part>() {
      uint64_t hash = x.size();
      for (const Part& part : x.template items<Part>())
        hash = std::rotl(hash, 23) * 0x100000001b3 + hash_item(part);
      return hash;
    });
  } else if constexpr (std::is_same_v<Item, Symbol>) {
    return reinterpret_cast<uintptr_t>(x);
  } else if constexpr (std::is_same_v<Item, Guid>) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(x.bytes), sizeof x});
  } else {
    return ordinal(x);
  }
}

// An open-addressed set of positions in a list. It grows with the number of distinct items, so
// that a long list of few values stays in the cache.
template <class Item>
class PositionSet {
 public:
  explicit PositionSet(const Item* items) : items_(items), slots_(16, vacant) {}

  Count find(const Item& wanted, Count otherwise) {
    const Count position = slot_for(wanted);
    return position == vacant ? otherwise : position;
  }

  // Gives the first position that holds the same item.
  Count insert(Count position) {
    Count& slot = slot_for(items_[position]);
    if (slot != vacant) return slot;
    slot = position;
    if (++size_ * 2 > slots_.size()) rehash();
    return position;
  }

 private:
  static constexpr Count vacant = -1;

  Count& slot_for(const Item& wanted) {
    const uint64_t hash = hash_item(wanted);
    size_t at =
        ((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15) >> (std::countl_zero(slots_.size()) + 1);
    while (slots_[at] != vacant && !same_item(items_[slots_[at]], wanted))
      at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  void rehash() {
    const std::vector<Count> old =
        std::exchange(slots_, std::vector<Count>(slots_.size() * 4, vacant));
    for (const Count position : old) {
      if (position != vacant) slot_for(items_[position]) = position;
    }
  }

  const Item* items_;
  std::vector<Count> slots_;
  size_t size_ = 0;
};

template <class Item>
void find_typed(std::span<Item> list, std::span<Item> wanted, int64_t* out) {
  if (wanted.size() <= 4 || list.size() <= 4) {
    for (const Item& x : wanted) {
      *out++ =
          std::ranges::find_if(list, [&](const Item& y) { return same_item(x, y); }) - list.begin();
    }
    return;
  }
  PositionSet<Item> set(list.data());
  const bool itself = list.data() == wanted.data();
  for (size_t i = 0; i < list.size(); ++i) {
    const Count first = set.insert(i);
    if (itself) out[i] = first;
  }
  if (itself) return;
  for (const Item& x : wanted) *out++ = set.find(x, list.size());
}

// Finds one row without hashing the table, by keeping the rows that agree in each column in turn.
Value find_row(const Value& table, const Value& wanted) {
  Value candidates = iota(count(table));
  for (Count i = 0; i < columns(table).size(); ++i) {
    const Value cells =
        i == 0 ? columns(table)[i] : gather(columns(table)[i], candidates.items<int64_t>());
    const Value hits = find_items(columns(wanted)[i], cells);
    Count kept = 0;
    for (Count j = 0; j < hits.size(); ++j) {
      if (hits.data<int64_t>()[j] == 0)
        candidates.data<int64_t>()[kept++] = candidates.data<int64_t>()[j];
    }
    candidates->n = kept;
  }
  return enlist(candidates.size() == 0 ? int64(count(table)) : item(candidates, 0));
}

// Finds rows a column at a time, pairing each column's positions with those found so far.
Value find_rows(const Value& table, const Value& wanted) {
  const Count rows = count(table);
  const bool itself = table.get() == wanted.get();
  Value own = repeat(int64(0), rows);
  Value found = repeat(int64(0), count(wanted));
  const auto pair = [&](const Value& so_far, const Value& next) {
    for (Count i = 0; i < so_far.size(); ++i) {
      int64_t& code = so_far.data<int64_t>()[i];
      code = code * (rows + 1) + next.data<int64_t>()[i];
    }
  };
  for (Count i = 0; i < columns(table).size(); ++i) {
    const Value& column = columns(table)[i];
    pair(own, find_items(column, column));
    if (!itself) {
      pair(found, find_items(column, columns(wanted)[i]));
      found = find_items(own, found);
    }
    own = find_items(own, own);
  }
  return itself ? own : found;
}

Value radix_grade(const std::vector<uint64_t>& ordinals) {
  constexpr int digit_bits = 11;
  constexpr uint64_t digit_mask = (1 << digit_bits) - 1;
  Value order = iota(ordinals.size());
  if (ordinals.size() < 256) {
    std::ranges::stable_sort(order.items<int64_t>(), {}, [&](int64_t i) { return ordinals[i]; });
    return order;
  }
  struct Entry {
    uint64_t key;
    int64_t position;
  };
  const auto [least, greatest] = std::ranges::minmax(ordinals);
  std::vector<Entry> from(ordinals.size()), to(ordinals.size());
  for (size_t i = 0; i < from.size(); ++i) from[i] = {ordinals[i] - least, static_cast<int64_t>(i)};
  for (int shift = 0; shift < 64 && ((greatest - least) >> shift) != 0; shift += digit_bits) {
    std::vector<size_t> starts(digit_mask + 2);
    for (const Entry& entry : from) ++starts[((entry.key >> shift) & digit_mask) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Entry& entry : from) to[starts[(entry.key >> shift) & digit_mask]++] = entry;
    from.swap(to);
  }
  std::ranges::transform(from, order.data<int64_t>(), &Entry::position);
  return order;
}

// Sorts only the distinct items by comparison, which is slow, and gives each item its rank.
std::vector<uint64_t> ranks_by_comparison(const Value& list) {
  const Groups groups(list);
  std::vector<int64_t> order(groups.firsts.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<Value> distinct;
  distinct.reserve(order.size());
  for (const int64_t first : groups.firsts) distinct.push_back(item(list, first));
  std::ranges::sort(order,
                    [&](int64_t x, int64_t y) { return compare(distinct[x], distinct[y]) < 0; });
  std::vector<uint64_t> group_ranks(order.size()), ranks(list.size());
  for (size_t i = 0; i < order.size(); ++i) group_ranks[order[i]] = i;
  std::ranges::transform(groups.numbers.items<int64_t>(), ranks.begin(),
                         [&](int64_t group) { return group_ranks[group]; });
  return ranks;
}

int compare_functions(const Value& x, const Value& y) {
  if (x.is(type::lambda)) {
    const int by_context = std::strcmp(lambda_of(x).context, lambda_of(y).context);
    return by_context ? by_context : lambda_of(x).source.compare(lambda_of(y).source);
  }
  if (!x.is(type::foreign)) return three_way(x->g, y->g);
  if (x.size() != y.size()) return three_way(x.size(), y.size());
  return std::memcmp(x.data<char>(), y.data<char>(), x.size() * sizeof(void*));
}

// The type of the items or parts that make up a value.
int part_type(const Value& x) { return x.is_flat() ? x.item_type() : type::list; }

}  // namespace

bool matches(const Value& x, const Value& y) {
  if (x.get() == y.get()) return true;
  check_stack();
  if (x.item_type() == type::enumeration && x.is(y.type()))
    return x->a == y->a && matches(resolve(x), resolve(y));
  if (x.type() != y.type()) return false;
  if (x.is(type::table)) return matches(column_dictionary(x), column_dictionary(y));
  if (x.is_function() && !is_compound(x)) return compare_functions(x, y) == 0;
  if (x.size() != y.size()) return false;
  return with_item(part_type(x), [&]<class Item>() {
    return std::ranges::equal(x.items<Item>(), y.items<Item>(), [](const Item& a, const Item& b) {
      if constexpr (std::is_same_v<Item, Value>) {
        return matches(a, b);
      } else if constexpr (std::is_floating_point_v<Item>) {
        return nearly_equal(a, b);
      } else {
        return same_item(a, b);
      }
    });
  });
}

int compare(const Value& x, const Value& y) {
  if (x.get() == y.get()) return 0;
  check_stack();
  if (x.item_type() == type::enumeration || y.item_type() == type::enumeration)
    return compare(resolve(x), resolve(y));
  if (x.type() != y.type()) {
    // Atoms come first, in the order of their vector types.
    const auto place = [](const Value& v) {
      return v.is_scalar() ? v.item_type() - 128 : v.type();
    };
    return three_way(place(x), place(y));
  }
  if (x.is(type::table)) return compare(column_dictionary(x), column_dictionary(y));
  if (x.is_function() && !is_compound(x)) return compare_functions(x, y);
  return with_item(part_type(x), [&]<class Item>() {
    for (Count i = 0; i < std::min(x.size(), y.size()); ++i) {
      if (const int order = compare_items(x.data<Item>()[i], y.data<Item>()[i])) return order;
    }
    return three_way(x.size(), y.size());
  });
}

Value grade(const Value& list, bool descending) {
  check_stack();
  if (list.is(type::table)) {
    Value order = iota(count(list));
    for (Count i = columns(list).size(); i-- > 0;) {
      const Value step = grade(gather(columns(list)[i], order.items<int64_t>()), descending);
      order = gather(order, step.items<int64_t>());
    }
    return order;
  }
  if (!list.is_array()) fail("type");
  std::vector<uint64_t> ordinals;
  if (is_numeric(list.type())) {
    ordinals.resize(list.size());
    with_number(list.type(), [&]<class Item>() {
      std::ranges::transform(list.items<Item>(), ordinals.begin(), ordinal<Item>);
    });
  } else {
    ordinals = ranks_by_comparison(resolve(list));
  }
  if (descending) {
    for (uint64_t& key : ordinals) key = ~key;
  }
  return radix_grade(ordinals);
}

Value find_items(const Value& list, const Value& wanted) {
  check_stack();
  if (list.is(type::table) && wanted.is(type::table) &&
      matches(column_names(list), column_names(wanted))) {
    return count(wanted) == 1 ? find_row(list, wanted) : find_rows(list, wanted);
  }
  if (list.get() != wanted.get() &&
      (list.is(type::enumeration) || wanted.item_type() == type::enumeration)) {
    return find_items(resolve(list), resolve(wanted));
  }
  if (list.is(type::table) || list.type() != wanted.item_type()) {
    const bool both_typed = list.is_vector() && wanted.is_flat();
    if (both_typed && list.size() > 0 && wanted.size() > 0) fail("type");
    return find_items(to_general(list), to_general(wanted));
  }
  Value positions = new_vector(type::int64, wanted.size());
  with_item(list.type(), [&]<class Item>() {
    find_typed(list.items<Item>(), wanted.items<Item>(), positions.data<int64_t>());
  });
  return positions;
}

Groups::Groups(const Value& list) : numbers(find_items(list, list)) {
  const auto all = numbers.items<int64_t>();
  for (Count i = 0; i < numbers.size(); ++i) {
    if (all[i] == i) {
      all[i] = firsts.size();
      firsts.push_back(i);
    } else {
      all[i] = all[all[i]];
    }
  }
}

Value Groups::members() const {
  std::vector<Count> sizes(firsts.size());
  for (const int64_t group : numbers.items<int64_t>()) ++sizes[group];
  Value lists =
      generate_general(sizes.size(), [&](Count i) { return new_vector(type::int64, sizes[i]); });
  for (Count i = numbers.size(); i-- > 0;) {
    const int64_t group = numbers.data<int64_t>()[i];
    lists[group].data<int64_t>()[--sizes[group]] = i;
  }
  return lists;
}

}  // namespace q
