// -9!, on a whole message or on its body alone, whose length a mutation then cannot spoil.
#include "sealed.h"
#include "text/text.h"

void fuzz_deserialise(std::string_view input) {
  start_sealed_interpreter();
  accepts<q::Error>([&] { q::deserialise(q::string(input, q::type::byte)); });

  q::Value value, message;
  if (!accepts<q::Error>([&] { value = q::decode_from_file(input); })) return;
  accepts<q::Error>([&] { q::display(value); });
  if (!accepts<q::Error>([&] { message = q::serialise(value); })) return;
  expect(q::serialise(q::deserialise(message)).text() == message.text(),
         "what was read survives being written and read again");
}
