#include "io/png_file.h"

#ifdef KILN_HAS_PNG
#include <png.h>
#endif

#include "tensor/dtype.h"
#include "tensor/options.h"

namespace kiln::io {
namespace {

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

}  // namespace

void write_png(const Path& path, const Tensor& image) {
  const std::string bytes = encode_png(image_pixels(image));
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (error) fail("cannot write ", path.string(), ": ", error.message());
  Replacement contents(path);
  contents.write(0, bytes);
  contents.commit();
}

}  // namespace kiln::io
