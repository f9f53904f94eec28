# Each layer may include only those before it.
set(layers_without_torch k args)
set(layers_with_torch tensor ops nn optim data train io api)

# A small call crosses into libtorch and the host dozens of times.
add_compile_options(-fno-plt)
# Lets the loops that encode columns be vectorised. It brings in no run-time library.
add_compile_options(-fopenmp-simd)

add_library(kiln MODULE)
set_target_properties(kiln PROPERTIES PREFIX "" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(kiln PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(kiln PRIVATE libtorch)

foreach(layer IN LISTS layers_without_torch layers_with_torch)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_library(kiln_${layer} OBJECT ${sources})
  target_include_directories(kiln_${layer} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(kiln_${layer} PRIVATE warnings)
  target_link_libraries(kiln PRIVATE kiln_${layer})
endforeach()

# ATen is some 240,000 lines, so it is parsed once.
foreach(layer IN LISTS layers_with_torch)
  target_link_libraries(kiln_${layer} PRIVATE libtorch)
  if(layer STREQUAL tensor)
    target_precompile_headers(kiln_tensor PRIVATE tensor/aten.h)
  else()
    target_precompile_headers(kiln_${layer} REUSE_FROM kiln_tensor)
  endif()
endforeach()

find_package(nlohmann_json 3.11 REQUIRED)
target_link_libraries(kiln_io PRIVATE nlohmann_json::nlohmann_json)
target_link_libraries(kiln_api PRIVATE nlohmann_json::nlohmann_json)

find_package(ZLIB REQUIRED)
target_link_libraries(kiln_io PRIVATE ZLIB::ZLIB)

# FindPNG is not used: it insists on zlib's headers, which a shared libpng does not need.
find_library(KILN_PNG_LIBRARY png16)
find_path(KILN_PNG_HEADERS libpng16/png.h)
if(KILN_PNG_LIBRARY AND KILN_PNG_HEADERS)
  target_compile_definitions(kiln_api PRIVATE KILN_HAS_PNG)
  target_include_directories(kiln_api SYSTEM PRIVATE ${KILN_PNG_HEADERS}/libpng16)
  target_link_libraries(kiln PRIVATE ${KILN_PNG_LIBRARY})
else()
  message(NOTICE "kiln: the function png is left out; for that, install libpng-dev")
endif()

find_library(KILN_CRC32C_LIBRARY crc32c)
find_path(KILN_CRC32C_HEADERS crc32c/crc32c.h)
if(KILN_CRC32C_LIBRARY AND KILN_CRC32C_HEADERS)
  target_compile_definitions(kiln_io PRIVATE KILN_HAS_CRC32C)
  target_include_directories(kiln_io SYSTEM PRIVATE ${KILN_CRC32C_HEADERS})
  target_link_libraries(kiln PRIVATE ${KILN_CRC32C_LIBRARY})
else()
  message(NOTICE "kiln: TensorBoard logs are left out; for those, install libcrc32c")
endif()

# The runner looks for all three in lib/.
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
file(CREATE_LINK kiln.so ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ktorch.so SYMBOLIC)
configure_file(${PROJECT_SOURCE_DIR}/q/kiln.q ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} COPYONLY)
