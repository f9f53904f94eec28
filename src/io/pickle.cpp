#include "io/pickle.h"

#include "base/error.h"

namespace kiln::io {

// The opcodes are those of Python's pickletools, whose names the comments give.
class Pickle::Machine {
 public:
  Machine(Pickle& pickle, std::string_view bytes) : pickle_(pickle), rest_(bytes) {}

  const Pickled* run() {
    while (true) {
      count_steps(1);
      const uint64_t opcode = number(1);
      if (opcode == '.') return pop();
      step(opcode);
    }
  }

  size_t unread() const { return rest_.size(); }

 private:
  using Type = Pickled::Type;
  using Items = std::vector<const Pickled*>;

  static void require(bool condition) {
    if (!condition) fail("its pickle is corrupt");
  }

  void count_steps(size_t count) {
    steps_ += count;
    if (steps_ <= max_pickle_steps) return;
    fail("its pickle has more than the limit of ", max_pickle_steps, " instructions");
  }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) fail("its pickle is truncated or corrupt");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view line() {
    const std::string_view taken = take(rest_.find('\n'));
    take(1);
    return taken;
  }

  uint64_t number(size_t width) {
    const std::string_view bytes = take(width);
    uint64_t value = 0;
    while (width-- > 0) value = (value << 8) | static_cast<unsigned char>(bytes[width]);
    return value;
  }

  void push(Pickled value) { stack_.push_back(&pickle_.values_.emplace_back(std::move(value))); }
  void push(Type type, Items items = {}) { push({.type = type, .items = std::move(items)}); }
  void push_text(std::string_view text) { push({.type = Type::text, .text = text}); }
  void push_integer(uint64_t bits) {
    push({.type = Type::integer, .integer = static_cast<int64_t>(bits)});
  }

  void push_skipped(uint64_t bytes) {
    take(bytes);
    push(Type::other);
  }

  void push_signed(uint64_t width) {
    if (width > sizeof(int64_t)) return push_skipped(width);
    const uint64_t sign = width == 0 ? 0 : uint64_t{1} << (8 * width - 1);
    push_integer((number(width) ^ sign) - sign);
  }

  void push_global(std::string_view module, std::string_view name) {
    constexpr size_t longest = 100;
    const std::string whole = text(module.substr(0, longest), '.', name.substr(0, longest));
    push({.type = Type::global, .text = pickle_.names_.emplace_back(whole)});
  }

  // The items are what is called, its arguments and, for some objects, arguments by name.
  void push_call(Items call) {
    require(call[1]->type == Type::sequence);
    if (call[0]->type != Type::global) return push(Type::other);
    if (call[0]->text != "collections.OrderedDict") return push(Type::call, std::move(call));
    push(Type::dictionary);
    if (call[1]->items.empty()) return;
    // Python 2 gave an OrderedDict its items as a list of pairs.
    const Pickled& pairs = *call[1]->items[0];
    require(pairs.type == Type::sequence);
    count_steps(pairs.items.size());
    for (const Pickled* pair : pairs.items) {
      require(pair->type == Type::sequence && pair->items.size() == 2);
      extend(Type::dictionary, pair->items);
    }
  }

  void push_unnamed_object() {
    pop_marked();
    push(Type::other);
  }

  size_t floor() const { return marks_.empty() ? 0 : marks_.back(); }

  Pickled* top() const {
    require(stack_.size() > floor());
    return stack_.back();
  }

  Items pop(size_t count) {
    require(count <= stack_.size() - floor());
    Items items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  const Pickled* pop() { return pop(1).front(); }

  Items pop_marked() {
    require(!marks_.empty());
    Items items = pop(stack_.size() - floor());
    marks_.pop_back();
    return items;
  }

  void extend(Type type, const Items& items) {
    if (top()->type == Type::call || top()->type == Type::other) *top() = {.type = type};
    require(top()->type == type && (type != Type::dictionary || items.size() % 2 == 0));
    top()->items.insert(top()->items.end(), items.begin(), items.end());
  }

  // Python numbers its memo in order, from 0 or 1. Requiring that order keeps the table small.
  void remember(uint64_t index) {
    if (index == 1 && memo_.empty()) memo_.push_back(nullptr);
    require(index == memo_.size());
    memo_.push_back(top());
  }

  void recall(uint64_t index) {
    require(index < memo_.size() && memo_[index]);
    stack_.push_back(memo_[index]);
  }

  void step(uint64_t opcode) {
    // clang-format off
    switch (opcode) {
      case 0x80: return require(number(1) <= 5);                   // PROTO
      case 0x95: number(8); return;                                // FRAME
      case '(': return marks_.push_back(stack_.size());            // MARK
      case '0': pop(); return;                                     // POP
      case '1': pop_marked(); return;                              // POP_MARK
      case 'q': return remember(number(1));                        // BINPUT
      case 'r': return remember(number(4));                        // LONG_BINPUT
      case 0x94: return remember(memo_.size());                    // MEMOIZE
      case 'h': return recall(number(1));                          // BINGET
      case 'j': return recall(number(4));                          // LONG_BINGET
      case 'N': return push(Type::other);                          // NONE
      case 0x88: return push_integer(1);                           // NEWTRUE
      case 0x89: return push_integer(0);                           // NEWFALSE
      case 'K': return push_integer(number(1));                    // BININT1
      case 'M': return push_integer(number(2));                    // BININT2
      case 'J': return push_signed(4);                             // BININT
      case 0x8a: return push_signed(number(1));                    // LONG1
      case 0x8b: return push_signed(number(4));                    // LONG4
      case 'G': return push_skipped(8);                            // BINFLOAT
      case 'C': return push_skipped(number(1));                    // SHORT_BINBYTES
      case 'B': return push_skipped(number(4));                    // BINBYTES
      case 0x8e: case 0x96: return push_skipped(number(8));        // BINBYTES8, BYTEARRAY8
      case 0x8c: case 'U': return push_text(take(number(1)));      // SHORT_BINUNICODE, -STRING
      case 'X': case 'T': return push_text(take(number(4)));       // BINUNICODE, BINSTRING
      case 0x8d: return push_text(take(number(8)));                // BINUNICODE8
      case ')': case ']': return push(Type::sequence);             // EMPTY_TUPLE, EMPTY_LIST
      case 0x85: return push(Type::sequence, pop(1));              // TUPLE1
      case 0x86: return push(Type::sequence, pop(2));              // TUPLE2
      case 0x87: return push(Type::sequence, pop(3));              // TUPLE3
      case 't': return push(Type::sequence, pop_marked());         // TUPLE
      case 'a': return extend(Type::sequence, pop(1));             // APPEND
      case 'e': return extend(Type::sequence, pop_marked());       // APPENDS
      case '}': return push(Type::dictionary);                     // EMPTY_DICT
      case 's': return extend(Type::dictionary, pop(2));           // SETITEM
      case 'u': return extend(Type::dictionary, pop_marked());     // SETITEMS
      case 0x8f: return push(Type::other);                         // EMPTY_SET
      case 0x90: pop_marked(); return;                             // ADDITEMS
      case 0x91: case 'o': return push_unnamed_object();           // FROZENSET, OBJ
      case 0x82: return push_skipped(1);                           // EXT1
      case 0x83: return push_skipped(2);                           // EXT2
      case 0x84: return push_skipped(4);                           // EXT4
      case 'R': case 0x81: return push_call(pop(2));               // REDUCE, NEWOBJ
      case 0x92: return push_call(pop(3));                         // NEWOBJ_EX
      case 'Q': return push(Type::persistent, pop(1));             // BINPERSID
      case 'b': pop(); return;                                     // BUILD
      // clang-format on
      case 'c': {  // GLOBAL
        const std::string_view module = line();
        return push_global(module, line());
      }
      case 0x93: {  // STACK_GLOBAL
        const Items parts = pop(2);
        return push_global(parts[0]->text, parts[1]->text);
      }
      default:
        fail("its pickle has the instruction ", opcode,
             ", which torch.save does not write by default");
    }
  }

  Pickle& pickle_;
  std::string_view rest_;
  size_t steps_ = 0;
  std::vector<Pickled*> stack_;
  std::vector<size_t> marks_;
  std::vector<Pickled*> memo_;
};

Pickle::Pickle(std::string_view bytes) {
  Machine machine(*this, bytes);
  root_ = machine.run();
  size_ = bytes.size() - machine.unread();
}

}  // namespace kiln::io
