// Images: grids of them, and PNG files.
#include "api/tensors/catalog.h"
#include "api/tensors/members.h"
#include "io/png_file.h"
#include "tensor/image_grid.h"

namespace kiln::api {
namespace {

std::optional<int64_t> grid_count(Reader& arguments, std::string_view name, int64_t least) {
  const auto count = arguments.done() ? std::nullopt : arguments.need<std::optional<int64_t>>(name);
  if (count && *count < least) fail(name, " must be at least ", least, ", got ", *count);
  return count;
}

Value make_image_grid(Call& call, View x) {
  Reader arguments = array_arguments(call, x);
  const Tensor images = call.tensor(arguments.next("x"), "x");
  const auto rows = grid_count(arguments, "rows", 1);
  const auto columns = grid_count(arguments, "cols", 1);
  const int64_t pad = grid_count(arguments, "pad", 0).value_or(2);
  const at::Scalar value =
      arguments.done() ? 0 : read_fill_value(call, arguments.next("value"), images.scalar_type());
  arguments.finish();
  return call.answer(tensor::image_grid(images, {rows, columns}, pad, value));
}

Value write_png(Call& call, View x) {
  Reader arguments(x, call);
  const auto file = arguments.need<std::string>("file");
  const Tensor image = call.tensor(arguments.next("x"), "x");
  arguments.finish();
  io::write_png(file.substr(file.starts_with(':') ? 1 : 0), image);
  return k::symbol(file);
}

}  // namespace

void add_image_functions(Functions& functions) {
  add(functions,
      {
          {"makegrid", "x | (x;rows?;cols?;pad=2;value=0)",
           "Lays images out in a grid, row by row.", make_image_grid, Access::reads},
          {"png", "(file;x)", "Writes a channels x height x width image of values from 0 to 255.",
           write_png, Access::reads},
      });
}

}  // namespace kiln::api
