// `exportonnx`.
#include "api/function.h"
#include "args/path.h"
#include "compile/compile.h"
#include "io/onnx_export/model.h"

namespace kiln::api {
namespace {

Value export_model(Call& call, View first) {
  const auto path = args::read<std::filesystem::path>(first, "the file", call);
  // A copy, since a callback may replace the model's parts.
  const train::Model model =
      *call.need<train::ModelPointer>(call.argument(1), "the second argument");
  if (!model.encoding) fail("the model has no columns: call fit or bind first");
  io::export_onnx(path, *model.encoding, compile::exportable_graph(*model.module, *model.encoding));
  return k::null();
}

}  // namespace

void add_onnx_export_functions(Functions& functions) {
  add(functions,
      {{"exportonnx", "[file;model] | (file;model)",
        "Writes a model as ONNX, with its encoding and decoding: an input for each column.",
        export_model, Access::reads, 2}});
}

}  // namespace kiln::api
