// Rows of the op table for diagonals and triangles of matrices, and for flip, roll and renorm.
#include "ops/op.h"

namespace kiln::ops {
namespace {

Op triangle(const std::string& name) {
  return {name, "torch." + name, {{name, "x offset", name + "_"}}};
}

}  // namespace

Ops diagonal_ops() {
  return {
      simple("diag", "diag", "x offset"),
      simple("diagflat", "diagflat", "x offset", Output::no),
      simple("diagonal", "diagonal", "x offset dim1 dim2", Output::no),
      simple("trace", "trace", "x", Output::no),
      triangle("tril"),
      triangle("triu"),
      simple("Flip", "flip", "x dims", Output::no),
      simple("roll", "roll", "x shifts dims", Output::no),
      simple("renorm", "renorm", "x p dim maxnorm"),
  };
}

}  // namespace kiln::ops
