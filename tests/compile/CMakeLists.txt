# In a program, libxsmm's stand-ins for BLAS would take libtorch's calls, so this one has a run time
# without it. Only libxsmm_product.cpp differs, and clang-tidy need not read the rest again.
set(product ${PROJECT_SOURCE_DIR}/src/runtime/libxsmm_product.cpp)
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/runtime/*.cpp)
list(REMOVE_ITEM sources ${product})
add_library(plain_runtime OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(plain_runtime PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(plain_runtime PROPERTIES UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)

add_googletest(compile/passes passes_test.cpp ${product})
set_target_properties(compile_passes PROPERTIES UNITY_BUILD OFF)
foreach(layer base os json kernels encoding k args tensor cuda ops nn data graph compile)
  target_link_libraries(compile_passes PRIVATE kiln_${layer})
endforeach()
target_link_libraries(compile_passes PRIVATE plain_runtime interpreter libtorch warnings)
