// Images: grids of them, and PNG files.
#ifdef KILN_HAS_PNG
#include <png.h>
#endif

#include <filesystem>

#include "api/tensors/catalog.h"
#include "api/tensors/members.h"
#include "os/files.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

std::optional<int64_t> grid_count(Reader& arguments, std::string_view name, int64_t least) {
  const auto count = arguments.done() ? std::nullopt : arguments.need<std::optional<int64_t>>(name);
  if (count && *count < least) fail(name, " must be at least ", least, ", got ", *count);
  return count;
}

int64_t grid_extent(int64_t cells, int64_t size, int64_t pad) {
  const auto padding = static_cast<double>(pad);
  check_fits_in_memory(static_cast<double>(cells) * (static_cast<double>(size) + padding) + padding,
                       "the grid");
  return cells * (size + pad) + pad;
}

Value make_image_grid(Call& call, View x) {
  Reader arguments = array_arguments(call, x);
  Tensor images = call.tensor(arguments.next("x"), "x");
  const auto given_rows = grid_count(arguments, "rows", 1);
  const auto given_columns = grid_count(arguments, "cols", 1);
  const int64_t pad = grid_count(arguments, "pad", 0).value_or(2);
  const at::Scalar value =
      arguments.done() ? 0 : read_fill_value(call, arguments.next("value"), images.scalar_type());
  arguments.finish();
  if (images.dim() < 3 || images.dim() > 4 || images.numel() == 0 || images.is_sparse()) {
    fail("x must be dense images, n x height x width or n x channels x height x width, got ",
         tensor::shape_text(images.sizes()));
  }
  if (images.dim() == 3) images = images.unsqueeze(1);
  if (images.size(1) == 1) images = images.expand({-1, 3, -1, -1});

  const int64_t count = images.size(0), height = images.size(2), width = images.size(3);
  const auto lines_of = [&](int64_t cells) { return (count - 1) / cells + 1; };
  const int64_t columns =
      given_columns.value_or(given_rows ? lines_of(*given_rows) : std::min<int64_t>(count, 8));
  const int64_t rows = given_rows.value_or(lines_of(columns));
  const Longs size{images.size(1), grid_extent(rows, height, pad),
                   grid_extent(columns, width, pad)};
  tensor::check_dense_fits(size, images.scalar_type());
  const Tensor grid = images.new_full(size, value);
  for (int64_t i = 0; i < std::min(count, rows * columns); ++i) {
    const Tensor row = grid.narrow(1, i / columns * (height + pad) + pad, height);
    row.narrow(2, i % columns * (width + pad) + pad, width).copy_(images[i]);
  }
  return call.answer(grid);
}

// Contiguous bytes, height x width x channels.
Tensor image_pixels(Tensor image) {
  if (image.dim() != 3 || image.size(0) > 4 || image.numel() == 0) {
    fail("x must be channels x height x width, with 1 to 4 channels, got ",
         tensor::shape_text(image.sizes()));
  }
  if (image.is_complex()) fail("x must not be complex");
  image = tensor::Properties{.device = at::kCPU, .layout = at::kStrided}.apply(image.detach());
  if (image.element_size() > 1) image = image.nan_to_num().clamp(0, 255);
  return image.to(at::kByte).permute({1, 2, 0}).contiguous();
}

#ifdef KILN_HAS_PNG
std::string encode_png(const Tensor& pixels) {
  if (pixels.size(0) > PNG_USER_HEIGHT_MAX || pixels.size(1) > PNG_USER_WIDTH_MAX ||
      pixels.numel() > std::numeric_limits<int32_t>::max() / 2) {
    fail("the image is too large for libpng");
  }
  constexpr png_uint_32 formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                     PNG_FORMAT_RGBA};
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(pixels.size(1)),
                  .height = static_cast<png_uint_32>(pixels.size(0)),
                  .format = formats[pixels.size(2) - 1]};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (!png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.const_data_ptr(), 0,
                                 nullptr)) {
    fail("libpng cannot encode the image: ", image.message);
  }
  bytes.resize(size);
  return bytes;
}
#else
std::string encode_png(const Tensor&) {
  fail("this build has no PNG support: install libpng 1.6 and build again");
}
#endif

Value write_png(Call& call, View x) {
  Reader arguments(x, call);
  const auto file = arguments.need<std::string>("file");
  const Tensor image = call.tensor(arguments.next("x"), "x");
  arguments.finish();
  const std::string bytes = encode_png(image_pixels(image));

  const std::filesystem::path path = file.substr(file.starts_with(':') ? 1 : 0);
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (error) fail("cannot write ", path.string(), ": ", error.message());
  Replacement contents(path);
  contents.write(0, bytes);
  contents.commit();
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
