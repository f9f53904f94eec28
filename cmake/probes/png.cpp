// What src/api/tensors/images.cpp needs of libpng.
#include <png.h>

int encode(png_image* image, png_alloc_size_t* size) {
  return png_image_write_to_memory(image, nullptr, size, 0, nullptr, 0, nullptr);
}
