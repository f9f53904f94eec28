# The target `libtorch`. PyTorch's own CMake package is not used: for a CUDA build it insists on
# the CUDA toolkit, which Kiln does not need.
set(version_header ${KILN_LIBTORCH}/include/torch/headeronly/version.h)
set(torch_version 0)
if(EXISTS ${version_header})
  file(STRINGS ${version_header} parts REGEX "#define TORCH_VERSION_(MAJOR|MINOR) ")
  string(REGEX MATCHALL "[0-9]+" parts "${parts}")
  list(JOIN parts . torch_version)
endif()
if(torch_version VERSION_LESS 2.11)
  message(FATAL_ERROR "'${KILN_LIBTORCH}' holds no libtorch 2.11 or later: install a newer PyTorch")
endif()

# Only an imported target can be used in a probe.
add_library(libtorch INTERFACE IMPORTED)
target_include_directories(libtorch SYSTEM INTERFACE ${KILN_LIBTORCH}/include
                           ${KILN_LIBTORCH}/include/torch/csrc/api/include)
# Some of libtorch's classes have more members without this, and it was built with it.
target_compile_definitions(libtorch INTERFACE NDEBUG)
# No symbol of libtorch.so is used, but loading it is what registers the CUDA kernels.
target_link_libraries(libtorch INTERFACE
                      -Wl,--push-state,--no-as-needed ${KILN_LIBTORCH}/lib/libtorch.so -Wl,--pop-state
                      ${KILN_LIBTORCH}/lib/libtorch_cpu.so ${KILN_LIBTORCH}/lib/libc10.so)
target_link_options(libtorch INTERFACE LINKER:-rpath-link,${KILN_LIBTORCH}/lib)
