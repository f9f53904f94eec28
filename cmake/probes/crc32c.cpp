// What src/io/event_log.cpp needs of libcrc32c.
#include <crc32c/crc32c.h>

uint32_t checksum(const std::string& bytes) { return crc32c::Crc32c(bytes); }
