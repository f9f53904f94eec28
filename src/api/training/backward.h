#pragma once

namespace kiln::api {

// The modes of `backward`: PyTorch's retain_graph and create_graph.
struct BackwardMode {
  const char* name;
  bool retain;
  bool create;
  const char* description;
};

inline constexpr BackwardMode backward_modes[] = {
    {"free", false, false, "frees the graph"},
    {"retain", true, false, "keeps the graph for another pass"},
    {"create", true, true, "keeps the graph, and builds one for higher derivatives"},
    {"createfree", false, true, "frees the graph, and builds one for higher derivatives"},
};

}  // namespace kiln::api
