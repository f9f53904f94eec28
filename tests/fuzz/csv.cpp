// The loading forms of `0:`. The input is a byte for the form, a delimiter, a line of type
// letters, and the text.
#include "core/list.h"
#include "sealed.h"
#include "text/text.h"

namespace {

q::Value format_of(uint8_t form, char delimiter, std::string_view letters) {
  const q::Value types = q::string(letters);
  const q::Value mark = form & 1 ? q::string({&delimiter, 1}) : q::character(delimiter);
  if (form & 2) return q::list_of({types, mark, q::int64(1)});  // quoted line breaks
  if (form & 4) {
    std::vector<int64_t> widths(letters.size(), delimiter);
    return q::list_of({types, q::vector_of(q::type::int64, widths)});
  }
  return form & 8 ? types : q::list_of({types, mark});  // the first is for keys and values
}

}  // namespace

void fuzz_csv(std::string_view input) {
  start_sealed_interpreter();
  const size_t line_end = input.find('\n', 2);
  if (line_end == std::string_view::npos) return;
  const auto form = static_cast<uint8_t>(input[0]);
  const std::string_view text = input.substr(line_end + 1);
  accepts<q::Error>([&] {
    const q::Value loaded =
        q::file_text(format_of(form, input[1], input.substr(2, line_end - 2)),
                     form & 16 ? q::string_list(q::split_lines(text)) : q::string(text));
    q::file_text(q::character(input[1]), loaded);
  });
}
