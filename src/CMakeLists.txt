# Each layer may include only those before it.
set(layers_without_torch base os runtime encoding plan k args score_api)
set(layers_with_torch tensor ops nn optim data train graph compile io api)

# A small call crosses into libtorch and the host dozens of times.
add_compile_options(-fno-plt)

# Lets the loops that are marked for it be vectorised. It brings in no run-time library.
add_compile_options(-fopenmp-simd)

function(add_layer layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/tensor/cuda/|/io/protobuf|/(base|args)/(json|option_values)")
  add_library(kiln_${layer} OBJECT ${sources})
  target_include_directories(kiln_${layer} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(kiln_${layer} PRIVATE warnings)
endfunction()

# The runner looks for scripts in lib/.
function(add_script name)
  configure_file(${PROJECT_SOURCE_DIR}/q/${name} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name} COPYONLY)
endfunction()

foreach(layer IN LISTS layers_without_torch)
  add_layer(${layer})
  # In one batch, a tick's small functions are inlined across its files.
  set_target_properties(kiln_${layer} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endforeach()
# So that kilnscore.so leaves out what it never calls, such as the sockets and the signal handler.
target_compile_options(kiln_os PRIVATE -ffunction-sections)
target_link_libraries(kiln_os PUBLIC ${CMAKE_DL_LIBS})
include(${PROJECT_SOURCE_DIR}/cmake/kernels.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/libxsmm.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/score.cmake)
add_script(kilnscore.q)
if(KILN_SCORE_ONLY)
  return()
endif()

add_library(kiln MODULE)
set_target_properties(kiln PROPERTIES PREFIX "" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(kiln PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# libtorch keeps a pointer to Kiln's allocator, so the library must never be unloaded.
target_link_options(kiln PRIVATE LINKER:-z,nodelete)

foreach(layer IN LISTS layers_with_torch)
  add_layer(${layer})
endforeach()
foreach(layer IN LISTS layers_without_torch layers_with_torch)
  target_link_libraries(kiln PRIVATE kiln_${layer})
endforeach()

# ATen is some 240,000 lines, so it is parsed once.
foreach(layer IN LISTS layers_with_torch)
  target_link_libraries(kiln_${layer} PRIVATE libtorch)
  # Each batch instantiates ATen's templates again, and clang-tidy parses all of it again.
  set_target_properties(kiln_${layer} PROPERTIES UNITY_BUILD_BATCH_SIZE 20)
  if(layer STREQUAL tensor)
    target_precompile_headers(kiln_tensor PRIVATE tensor/aten.h)
  else()
    target_precompile_headers(kiln_${layer} REUSE_FROM kiln_tensor)
  endif()
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/cuda.cmake)
target_link_libraries(kiln PRIVATE kiln_cuda)

target_link_libraries(kiln PRIVATE kiln_kernels libtorch)

# Its wheel has the headers alone, beside the torch package.
find_path(KILN_JSON_HEADERS nlohmann/json_fwd.hpp HINTS ${KILN_LIBTORCH}/../nlohmann_json/include)
if(NOT KILN_JSON_HEADERS)
  message(FATAL_ERROR "nlohmann's JSON library was not found: install nlohmann-json3-dev")
endif()
# The parts of `base` and `args` that need it, which kilnscore.so does without.
add_library(kiln_json OBJECT base/json.cpp args/json_options.cpp args/option_values.cpp)
target_include_directories(kiln_json PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kiln_json PRIVATE warnings)
target_link_libraries(kiln PRIVATE kiln_json)
foreach(layer json io api)
  target_include_directories(kiln_${layer} SYSTEM PRIVATE ${KILN_JSON_HEADERS})
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/distributed.cmake)

probe(aotinductor src/io/aotinductor.cpp OPTIONS -DKILN_HAS_AOTINDUCTOR LIBRARIES libtorch)
if(aotinductor)
  target_compile_definitions(kiln_io PRIVATE KILN_HAS_AOTINDUCTOR)
else()
  leave_out(aotinductor "the function exported is left out: this PyTorch's loader is not one that Kiln knows")
endif()

include(${PROJECT_SOURCE_DIR}/cmake/protobuf.cmake)

find_package(ZLIB REQUIRED)
target_link_libraries(kiln_io PRIVATE ZLIB::ZLIB)

# FindPNG is not used: it insists on zlib's headers, which a shared libpng does not need.
find_library(KILN_PNG_LIBRARY png16)
find_path(KILN_PNG_HEADERS libpng16/png.h)
if(KILN_PNG_LIBRARY AND KILN_PNG_HEADERS)
  probe(libpng cmake/probes/png.cpp OPTIONS -isystem${KILN_PNG_HEADERS}/libpng16
        LIBRARIES ${KILN_PNG_LIBRARY})
endif()
if(libpng)
  target_compile_definitions(kiln_io PRIVATE KILN_HAS_PNG)
  target_include_directories(kiln_io SYSTEM PRIVATE ${KILN_PNG_HEADERS}/libpng16)
  target_link_libraries(kiln PRIVATE ${KILN_PNG_LIBRARY})
else()
  leave_out(libpng "the function png is left out; for that, install libpng-dev")
endif()

find_library(KILN_CRC32C_LIBRARY crc32c)
find_path(KILN_CRC32C_HEADERS crc32c/crc32c.h)
if(KILN_CRC32C_LIBRARY AND KILN_CRC32C_HEADERS)
  probe(libcrc32c cmake/probes/crc32c.cpp OPTIONS -idirafter${KILN_CRC32C_HEADERS}
        LIBRARIES ${KILN_CRC32C_LIBRARY})
endif()
if(libcrc32c)
  target_compile_definitions(kiln_io PRIVATE KILN_HAS_CRC32C)
  target_include_directories(kiln_io SYSTEM PRIVATE ${KILN_CRC32C_HEADERS})
  target_link_libraries(kiln PRIVATE ${KILN_CRC32C_LIBRARY})
else()
  leave_out(libcrc32c "TensorBoard logs are left out; for those, install libcrc32c")
endif()

add_script(kiln.q)
add_script(kilncheck.q)
file(CREATE_LINK kiln.so ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ktorch.so SYMBOLIC)
