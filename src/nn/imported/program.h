// What an ONNX file or a torch.export program computes, in one form for both. Values are numbered,
// and each is set once: by an input, a weight, a constant or a node.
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

// One of a node's inputs, where it is an argument of an ATen operator or an item of one.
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

// What torch.export assumed of an open size. Sizes with the same symbol are equal.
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

// What a reader makes of a file: a program, and a tensor for each of its weights.
struct Network {
  Program program;
  Tensors weights;
};

// The text that a module holds as its option. Checkpoints keep it, so its form must stay readable.
std::string program_text(Program program);
// Checks the form of the text and the limits. The interpreter checks the meaning.
Program parse_program(const std::string& source);

// A name from a file, made fit for an error message.
std::string printable(std::string_view name);

}  // namespace kiln::nn::imported
