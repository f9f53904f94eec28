# The target `kiln_cuda`, which records CUDA graphs. That alone needs the toolkit, and only its
# headers: all else on a GPU goes through libtorch's dispatcher.
set(cuda_libraries ${KILN_LIBTORCH}/lib/libtorch_cuda.so ${KILN_LIBTORCH}/lib/libc10_cuda.so)
set(recorder absent)
if(EXISTS ${KILN_LIBTORCH}/lib/libtorch_cuda.so)
  # PyPI's CUDA packages have the other headers, but not this folder.
  find_path(KILN_CUDA_HEADERS crt/host_defines.h HINTS ENV CUDA_HOME ENV CUDA_PATH
            PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include
            targets/sbsa-linux/include)
  if(KILN_CUDA_HEADERS)
    probe(cuda_graphs src/tensor/cuda/present.cpp OPTIONS -isystem${KILN_CUDA_HEADERS}
          LIBRARIES libtorch ${cuda_libraries})
  endif()
  if(cuda_graphs)
    set(recorder present)
  else()
    leave_out(cuda_graphs "CUDA graphs are left out; for those, set CUDA_HOME to a CUDA toolkit")
  endif()
endif()

add_library(kiln_cuda OBJECT ${PROJECT_SOURCE_DIR}/src/tensor/cuda/${recorder}.cpp)
target_include_directories(kiln_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(kiln_cuda PRIVATE libtorch warnings)
if(recorder STREQUAL present)
  target_include_directories(kiln_cuda SYSTEM PRIVATE ${KILN_CUDA_HEADERS})
  target_link_libraries(kiln_cuda PUBLIC ${cuda_libraries})
else()
  target_precompile_headers(kiln_cuda REUSE_FROM kiln_tensor)
endif()
