// Reading a statement from standard input, while connections and the timer are served.
#pragma once

#include <optional>
#include <string>

// Nothing at the end of the input. A prompt brings line editing, if libedit is installed.
std::optional<std::string> read_statement(bool prompted);
