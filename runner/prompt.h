// Reading a statement from standard input, while connections and the timer are served.
#pragma once

#include <optional>
#include <string>

// Empty at the end of the input. With `prompted`, lines can be edited if libedit is installed.
std::optional<std::string> read_statement(bool prompted);
