// kdb+'s wire format, little-endian. Compressed messages are read but not written.
#include "core/function.h"
#include "core/join.h"
#include "host/host.h"
#include "parse/syntax.h"

namespace q {
namespace {

constexpr int sorted_dictionary = 127;

class Encoder {
 public:
  // Appends to `out`, and signals 'limit rather than let it pass `most_bytes`.
  Encoder(std::string& out, bool for_file, size_t most_bytes)
      : out_(out), for_file_(for_file), most_bytes_(most_bytes) {}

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
      for (const Symbol name : x.items<Symbol>()) write_bytes({name, std::strlen(name) + 1});
    } else if (x.is_flat()) {
      write_bytes({x.data<char>(), static_cast<size_t>(x.size() * item_width(x.item_type()))});
    } else if (x.is(type::lambda)) {
      out_.append(lambda_of(x).context) += '\0';
      write(string(lambda_of(x).source));
    } else if (x.is_function() && !is_compound(x)) {
      if (x->g >= first_library_code && !is_gap(x)) fail("nyi");
      out_ += static_cast<char>(x->g);
    } else {
      for (const Value& part : x.items<Value>()) write(part);
    }
    if (out_.size() > most_bytes_) fail("limit");
  }

 private:
  void write_bytes(std::string_view bytes) {
    if (out_.size() + bytes.size() > most_bytes_) fail("limit");
    out_.append(bytes);
  }

  void write_count(Count count) {
    if (count > infinity_of<int32_t>) fail("limit");
    out_.append(reinterpret_cast<const char*>(&count), sizeof(int32_t));
  }

  std::string& out_;
  bool for_file_;
  size_t most_bytes_;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes), size_(bytes.size()) {}

  Decoded read_first() {
    try {
      Value x = read();
      return {std::move(x), size_ - rest_.size()};
    } catch (const Shortfall& shortfall) {
      return {{}, size_ + shortfall.bytes};
    }
  }

 private:
  struct Shortfall {
    size_t bytes;
  };

  void require_bytes(size_t size) const {
    if (size > rest_.size()) throw Shortfall{size - rest_.size()};
  }

  static void require(bool sound) {
    if (!sound) fail("badmsg");
  }

  std::string_view take_bytes(size_t size) {
    require_bytes(size);
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  int read_byte() { return static_cast<uint8_t>(take_bytes(1)[0]); }

  // Every item takes at least a byte, which bounds what a short message can make us allocate.
  // The lists around this one have been allocated too, so their later items count.
  Count read_count() {
    uint32_t count = 0;
    std::memcpy(&count, take_bytes(sizeof count).data(), sizeof count);
    require_bytes(count + awaited_);
    return count;
  }

  Symbol read_symbol() {
    const size_t end = std::min(rest_.find('\0'), rest_.size());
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
  size_t size_;
  size_t awaited_ = 0;
};

}  // namespace

void append_message(std::string& out, MessageKind kind, const Value& x, size_t most_bytes) {
  const size_t start = out.size();
  try {
    out.append({1, static_cast<char>(kind), 0, 0, 0, 0, 0, 0});
    Encoder(out, false, start + most_bytes).write(x);
  } catch (...) {
    out.resize(start);
    throw;
  }
  const auto size = static_cast<uint32_t>(out.size() - start);
  std::memcpy(&out[start + 4], &size, sizeof size);
}

Value serialise(const Value& x) {
  std::string bytes;
  append_message(bytes, MessageKind::async, x, infinity_of<int32_t>);
  return string(bytes, type::byte);
}

Value deserialise(const Value& bytes) {
  if (!bytes.is(type::byte)) fail("type");
  const std::string_view message = bytes.text();
  if (message.size() <= message_header_bytes) fail("badmsg");
  const MessageHeader header = read_message_header(message);
  if (header.size != message.size()) fail("badmsg");
  const std::string_view body = message.substr(message_header_bytes);
  return header.compressed ? decode_from_file(decompress(body).text()) : decode_from_file(body);
}

std::string encode_for_file(const Value& x) {
  std::string bytes;
  Encoder(bytes, true, SIZE_MAX).write(x);
  return bytes;
}

Value decode_from_file(std::string_view bytes) {
  Decoded decoded = decode_first(bytes);
  if (!decoded.value || decoded.size != bytes.size()) fail("badmsg");
  return std::move(decoded.value);
}

Decoded decode_first(std::string_view bytes) { return Decoder(bytes).read_first(); }

}  // namespace q
