// One intermediate representation for ONNX files and torch.export programs. Values are numbered,
// and each is assigned once (SSA form): by an input, a weight, a constant or a node.
#pragma once

#include "nn/imported/ports.h"

namespace kiln::nn::imported {

using Longs = std::vector<int64_t>;

inline constexpr size_t max_ports = 1024;
inline constexpr size_t max_weights = 10'000;
inline constexpr size_t max_nodes = 100'000;
inline constexpr int64_t max_values = 1'000'000;
inline constexpr size_t max_name_bytes = 1000;
inline constexpr size_t max_program_bytes = size_t{1} << 25;

// In place of a value's number, for an optional input or output that is left out.
inline constexpr int64_t absent = -1;

// Refers to one of the node's inputs, from an argument of an ATen operator or an item of a list.
struct InputPosition {
  int64_t position = 0;
};

using Item = std::variant<std::monostate, bool, int64_t, double, std::string, InputPosition>;

struct Attribute {
  std::string name;
  bool is_list = false;
  std::vector<Item> items;
};

struct Operation {
  std::string name;
  Longs inputs;
  Longs outputs;
  std::vector<Attribute> attributes;
  // A node in a branch of ONNX's If runs only if this value is set, and equals `branch`.
  int64_t condition = absent;
  bool branch = true;
};

struct Terminal {
  Port port;
  bool has_rank = true;
  int64_t value = absent;
};

// torch.export's constraint on a dynamic dimension. Dimensions with the same symbol are equal.
struct SizeRule {
  int64_t input = 0;
  int64_t dim = 0;
  int64_t least = 0;
  int64_t most = 0;
  std::string symbol;
};

// A parameter or a buffer. Its values belong to the module.
struct Weight {
  Port port;
  bool is_parameter = false;
  int64_t value = absent;
};

// A small tensor that is part of the program, and stays on the CPU.
struct Constant {
  Tensor tensor;
  int64_t value = absent;
};

struct Program {
  std::string dialect;  // "onnx" or "aten"
  int64_t opset = 0;
  std::vector<Terminal> inputs;
  std::vector<Terminal> outputs;
  std::vector<SizeRule> size_rules;
  std::vector<Weight> weights;
  std::vector<Constant> constants;
  std::vector<Operation> nodes;
};

// The result of reading a file: a program, and a tensor for each of its weights.
struct Network {
  Program program;
  Tensors weights;
};

// Serialises a program as the text that an imported module holds among its options. Checkpoints
// store this text, so later versions of Kiln must still parse it.
std::string program_text(Program program);
// Checks the syntax and the size limits. Interpreter checks that the program is consistent.
Program parse_program(const std::string& source);

// A name from a file, sanitised for an error message.
std::string printable(std::string_view name);

}  // namespace kiln::nn::imported
