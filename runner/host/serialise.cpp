// kdb+'s wire format, little-endian and uncompressed.
#include "core/function.h"
#include "core/join.h"
#include "host/host.h"
#include "parse/syntax.h"

namespace q {
namespace {

constexpr size_t message_header_bytes = 8;
constexpr int sorted_dictionary = 127;

class Encoder {
 public:
  explicit Encoder(bool for_file)
      : for_file_(for_file), out_(for_file ? 0 : message_header_bytes, '\0') {}

  std::string& bytes() { return out_; }

  void write(const Value& x) {
    check_stack();
    check_room(out_.size(), 1);
    if (x.item_type() == type::enumeration) {
      if (for_file_) fail("nyi");
      return write(resolve(x));
    }
    if (x.is(type::foreign)) fail("type");
    out_ += static_cast<char>(x.is(type::dictionary) && x.attribute() == Attribute::sorted
                                  ? sorted_dictionary
                                  : x.type());
    if (x.is_list()) out_ += x->u;
    if (x.is_array() || x.is(type::projection) || x.is(type::composition)) write_count(x.size());
    if (x.is(type::table)) {
      write(column_dictionary(x));
    } else if (x.item_type() == type::symbol) {
      for (const Symbol name : x.items<Symbol>()) out_.append(name) += '\0';
    } else if (x.is_flat()) {
      out_.append(x.data<char>(), x.size() * item_width(x.item_type()));
    } else if (x.is(type::lambda)) {
      out_.append(lambda_of(x).context) += '\0';
      write(string(lambda_of(x).source));
    } else if (x.is_function() && !is_compound(x)) {
      if (x->g >= first_library_code && !is_gap(x)) fail("nyi");
      out_ += static_cast<char>(x->g);
    } else {
      for (const Value& part : x.items<Value>()) write(part);
    }
  }

 private:
  void write_count(Count count) {
    if (count > infinity_of<int32_t>) fail("limit");
    out_.append(reinterpret_cast<const char*>(&count), sizeof(int32_t));
  }

  bool for_file_;
  std::string out_;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  Value read_whole() {
    Value x = read();
    require(rest_.empty());
    return x;
  }

 private:
  static void require(bool sound) {
    if (!sound) fail("badmsg");
  }

  std::string_view take_bytes(size_t size) {
    require(size <= rest_.size());
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  int read_byte() { return static_cast<uint8_t>(take_bytes(1)[0]); }

  // Every item takes at least a byte, which bounds what a short message can make us allocate.
  // The lists around this one have been allocated too, so their later items count.
  Count read_count() {
    uint32_t count = 0;
    std::memcpy(&count, take_bytes(sizeof count).data(), sizeof count);
    require(count + awaited_ <= rest_.size());
    return count;
  }

  Symbol read_symbol() {
    const size_t end = rest_.find('\0');
    require(end != std::string_view::npos);
    return intern(take_bytes(end + 1));
  }

  Attribute read_attribute() {
    const int code = read_byte();
    require(code <= static_cast<int>(Attribute::grouped));
    return static_cast<Attribute>(code);
  }

  Value fill_items(Value x) {
    if (x.item_type() == type::symbol) {
      for (Symbol& name : x.items<Symbol>()) name = read_symbol();
    } else if (x.is_flat()) {
      std::ranges::copy(take_bytes(x.size() * item_width(x.item_type())), x.data<char>());
    } else {
      awaited_ += x.size();
      for (Value& part : x.items<Value>()) {
        --awaited_;
        part = read(x.is(type::projection) && &part != &x[0]);
      }
    }
    return x;
  }

  Value read_table() {
    const Attribute attribute = read_attribute();
    const Value all = read();
    require(is_record(all) && values(all).is(type::list) &&
            std::ranges::all_of(values(all).items<Value>(), &Value::is_list));
    return with_attribute(make_table(keys(all), values(all)), attribute);
  }

  // The source is parsed but never run: anything except one lambda is refused.
  Value read_lambda() {
    const Symbol context = read_symbol();
    const Value source = read();
    require(source.is(type::character));
    if (source.text().starts_with("k)")) fail("nyi");
    const Node parsed = parse(source.text(), context);
    const Node& only = parsed.children[0];
    require(parsed.children.size() == 1 && only.kind == Node::Kind::constant &&
            only.value.is(type::lambda));
    return only.value;
  }

  Value read_function(int t, bool may_be_gap) {
    if (t == type::lambda) return read_lambda();
    if (t >= type::each) return fill_items(new_vector(t, 1));
    if (t >= type::projection) {
      const Count parts = read_count();
      require(t == type::projection ? parts >= 2 : parts == 2);
      return fill_items(new_vector(t, parts));
    }
    const int code = read_byte();
    if (t == type::unary && code == gap_code) return may_be_gap ? gap() : identity();
    require(code <
            (t == type::iterator ? static_cast<int>(iterator_glyphs.size()) : first_library_code));
    return coded(t, code);
  }

  Value read(bool may_be_gap = false) {
    check_stack();
    const int code = read_byte();
    const int t = code > sorted_dictionary ? code - 256 : code;
    if (t == type::error) fail(read_symbol());
    if (is_item_type(-t)) return fill_items(new_atom(t));
    if (t == type::list || is_item_type(t)) {
      const Attribute attribute = read_attribute();
      return with_attribute(fill_items(new_vector(t, read_count())), attribute);
    }
    if (t == type::table) return read_table();
    if (t == type::dictionary || t == sorted_dictionary) {
      const Value both = fill_items(new_vector(type::list, 2));
      return with_attribute(make_dictionary(both[0], both[1]),
                            t == sorted_dictionary ? Attribute::sorted : Attribute::none);
    }
    require(t >= type::lambda && t <= type::each_left);
    return read_function(t, may_be_gap);
  }

  std::string_view rest_;
  size_t awaited_ = 0;
};

}  // namespace

Value serialise(const Value& x) {
  Encoder encoder(false);
  encoder.write(x);
  std::string& bytes = encoder.bytes();
  const size_t size = bytes.size();
  if (size > infinity_of<int32_t>) fail("limit");
  bytes[0] = 1;
  std::memcpy(&bytes[4], &size, sizeof(int32_t));
  return string(bytes, type::byte);
}

Value deserialise(const Value& bytes) {
  if (!bytes.is(type::byte)) fail("type");
  const std::string_view message = bytes.text();
  if (message.size() <= message_header_bytes) fail("badmsg");
  if (message[0] == 0 || message[2] == 1) fail("nyi");  // big-endian or compressed
  uint32_t size = 0;
  std::memcpy(&size, &message[4], sizeof size);
  if (message[0] != 1 || message[2] != 0 || size != message.size()) fail("badmsg");
  return Decoder(message.substr(message_header_bytes)).read_whole();
}

std::string encode_for_file(const Value& x) {
  Encoder encoder(true);
  encoder.write(x);
  return std::move(encoder.bytes());
}

Value decode_from_file(std::string_view bytes) { return Decoder(bytes).read_whole(); }

}  // namespace q
