// The standard handles, and files of text, bytes and q data.
#include <cerrno>
#include <cstdio>
#include <memory>

#include "core/join.h"
#include "eval/evaluate.h"
#include "host/host.h"
#include "ipc/descriptor.h"
#include "ipc/ipc.h"
#include "text/text.h"
#include "verbs/verbs.h"

namespace q {
namespace {

// kdb+ starts a file with one of these: a plain vector as it lies in memory, or anything else.
constexpr std::string_view vector_magic = "\xfe\x20", general_magic = "\xff\x01";
constexpr size_t vector_header_bytes = 16;

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

File open_file(const std::string& path, const char* mode) {
  File file(std::fopen(path.c_str(), mode));
  if (!file) fail_with_errno(path);
  return file;
}

void write_stream(std::FILE* stream, std::string_view text) {
  if (session.sealed) return;
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

std::string_view vector_bytes(const Value& x) {
  return {x.data<char>(), static_cast<size_t>(x.size() * item_width(x.item_type()))};
}

// kdb+ maps a general list that it reads from a file. The list must be unshared.
Value as_mapped(Value x) {
  if (x.is(type::list) && x.size() > 0) x->t = type::anymap;
  return x;
}

// Reads fixed-width binary records. Types before widths means little-endian.
Value read_records(const Value& layout, const Value& source) {
  if (layout.is(type::list) && layout.size() == 4) fail("nyi");  // a compressed file
  if (!layout.is(type::list) || layout.size() != 2) fail("type");
  const bool little_endian = layout[0].is(type::character);
  const Value &letters = layout[!little_endian], widths = to_longs(layout[little_endian]);
  if (!letters.is(type::character)) fail("type");
  if (letters.size() != widths.size()) fail("length");
  const Value bytes =
      source.is(type::byte) || source.is(type::character) ? source : read_bytes(source);
  Count record = 0;
  for (const int64_t width : widths.items<int64_t>()) {
    if (width <= 0 || width > infinity_of<int32_t>) fail("length");
    record += width;
  }
  if (record == 0 || bytes.size() % record != 0) fail("length");
  std::vector<Value> all;
  for (Count i = 0, offset = 0; i < letters.size(); offset += widths.data<int64_t>()[i++]) {
    const char letter = letters.text()[i];
    if (letter == ' ') continue;
    const int t = type_of_letter(to_lower(letter));
    const Count width = widths.data<int64_t>()[i];
    if (t == 0 && letter != '*') fail("type");
    if (t != 0 && t != type::symbol && width != item_width(t)) fail("length");
    const Value column = generate(bytes.size() / record, [&](Count row) {
      std::string field(bytes.text().substr(row * record + offset, width));
      if (t == 0 || t == type::symbol) return t == 0 ? string(field) : symbol(trimmed(field));
      if (!little_endian && t != type::guid) std::ranges::reverse(field);
      Value atom = new_atom(-t);
      std::ranges::copy(field, atom.data<char>());
      return atom;
    });
    all.push_back(t == 0 ? column : cast_to(t, column));
  }
  return general_list(all);
}

}  // namespace

void print(std::string_view text) { write_stream(stdout, text); }

void print_error(const Error& error) {
  write_stream(stderr, "'" + error.message + "\n" + error.trace);
}

Value show(const Value& x) {
  if (!x.is_identity()) print(display(x));
  return identity();
}

std::string text_for_handle(const Value& x, bool as_lines) {
  std::string text;
  if (x.is(type::list) && as_lines) {
    for (const Value& line : x.items<Value>()) {
      if (line.item_type() != type::character) fail("type");
      text.append(line.text()).append("\n");
    }
  } else {
    if (x.item_type() != type::character && !x.is(type::byte)) fail("type");
    text.append(x.text()).append(as_lines ? "\n" : "");
  }
  return text;
}

Value write_handle(const Value& handle, const Value& x) {
  const int64_t number = to_integer(handle);
  if (number == 0) return evaluate_async(x);
  if (number < -2 || number > 2) return apply_open_handle(handle, x);
  write_stream(std::abs(number) == 1 ? stdout : stderr, text_for_handle(x, number < 0));
  return handle;
}

void fail_with_errno(const std::string& path) {
  fail(path + ". OS reports: " + std::strerror(errno));
}

std::string file_path(const Value& name) {
  if (!name.is(-type::symbol)) fail("type");
  check_unsealed();
  return name->s + (*name->s == ':');
}

void write_file(const std::string& path, std::string_view bytes) {
  std::error_code ignored;  // opening the file reports it
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  const File file = open_file(path, "wb");
  if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0)
    fail_with_errno(path);
}

Value read_bytes(const Value& source) {
  const bool ranged = source.is(type::list) && (source.size() == 2 || source.size() == 3);
  const std::string path = file_path(ranged ? source[0] : source);
  const int64_t offset = ranged ? to_integer(source[1]) : 0;
  const int64_t wanted =
      ranged && source.size() == 3 ? to_integer(source[2]) : infinity_of<int64_t>;
  if (offset < 0 || wanted < 0) fail("domain");
  const File file = open_file(path, "rb");
  if (offset > 0 && std::fseek(file.get(), offset, SEEK_SET) != 0) fail_with_errno(path);
  Value bytes = new_vector(type::byte, 0);
  while (bytes.size() < wanted && !std::feof(file.get())) {
    const Count before = bytes.size(),
                chunk = std::min(wanted - before, std::max<Count>(before, 1 << 16));
    grow(bytes, before + chunk);
    bytes->n =
        before + static_cast<Count>(std::fread(bytes.data<char>() + before, 1, chunk, file.get()));
    if (std::ferror(file.get())) fail_with_errno(path);
  }
  return bytes;
}

Value read_lines(const Value& source) {
  if (!source.is_scalar() || source.is(-type::symbol))
    return string_list(split_lines(read_bytes(source).text()));
  if (to_integer(source) != 0) fail("nyi");
  check_unsealed();
  const auto wait = [] { return wait_for(fileno(stdin), POLLIN, never) != 0; };
  const std::string line = read_input_line(wait).value_or("");
  check_interrupt();
  return string(line);
}

Value file_binary(const Value& x, const Value& y) {
  if (!x.is(-type::symbol)) return read_records(x, y);
  if (!y.is_vector() || is_symbolic(y.type())) fail("nyi");
  write_file(file_path(x), vector_bytes(y));
  return x;
}

bool is_data_file(std::string_view first_bytes) {
  return first_bytes.starts_with(general_magic) || first_bytes.starts_with(vector_magic);
}

Value read_data_file(const Value& name) {
  std::error_code ignored;
  if (std::filesystem::is_directory(file_path(name), ignored)) fail("nyi");
  const Value file = read_bytes(name);
  const std::string_view bytes = file.text();
  if (bytes.starts_with(general_magic))
    return as_mapped(decode_from_file(bytes.substr(general_magic.size())));
  if (bytes.starts_with("\xfd") || bytes.starts_with("kxzip")) fail("nyi");  // mapped or compressed
  if (!bytes.starts_with(vector_magic) || bytes.size() < vector_header_bytes) fail(file_path(name));
  const int t = static_cast<uint8_t>(bytes[2]);
  if (!is_item_type(t) || t == type::symbol) fail("nyi");
  Count size = 0;
  std::memcpy(&size, bytes.data() + 8, sizeof size);
  if (size < 0 || size > static_cast<Count>(bytes.size() - vector_header_bytes) / item_width(t))
    fail(file_path(name));
  Value vector = new_vector(t, size);
  std::memcpy(vector.data<char>(), bytes.data() + vector_header_bytes, size * item_width(t));
  if (bytes[3] == static_cast<char>(Attribute::sorted)) vector.set_attribute(Attribute::sorted);
  return vector;
}

void write_data_file(const Value& name, const Value& x) {
  const std::string path = file_path(name);
  if (path.ends_with('/')) fail("nyi");  // a splayed table
  if (!x.is_vector() || is_symbolic(x.type()) || x.attribute() > Attribute::sorted)
    return write_file(path, std::string(general_magic) + encode_for_file(x));
  std::string bytes(vector_magic);
  bytes += {static_cast<char>(x.type()), x->u, 0, 0, 0, 0};
  write_file(
      path,
      bytes.append(reinterpret_cast<const char*>(&x->n), sizeof(Count)).append(vector_bytes(x)));
}

Value list_directory(const Value& name) {
  const std::string path = file_path(name);
  std::error_code error;
  if (!std::filesystem::exists(path, error)) return empty_list();
  if (!std::filesystem::is_directory(path, error)) return name;
  std::vector<Symbol> names;
  for (const auto& entry : std::filesystem::directory_iterator(path, error))
    names.push_back(intern(entry.path().filename().string()));
  std::ranges::sort(names, {}, [](Symbol entry) { return std::string_view(entry); });
  return with_attribute(vector_of(type::symbol, names), Attribute::sorted);
}

Value delete_file(const Value& name) {
  const std::string path = file_path(name);
  if (std::remove(path.c_str()) != 0) fail_with_errno(path);
  return name;
}

Value file_size(const Value& name) {
  const std::string path = file_path(name);
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  errno = error.value();
  if (error) fail_with_errno(path);
  return int64(static_cast<int64_t>(size));
}

}  // namespace q
