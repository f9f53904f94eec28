# With a run time of its own: in a program, libxsmm's stand-ins for BLAS would take libtorch's calls.
file(GLOB runtime_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/runtime/*.cpp)
add_googletest(compile/passes passes_test.cpp ${runtime_sources})
set_source_files_properties(passes_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
foreach(layer base os json kernels encoding k args tensor cuda ops nn data graph compile)
  target_link_libraries(compile_passes PRIVATE kiln_${layer})
endforeach()
target_link_libraries(compile_passes PRIVATE interpreter libtorch warnings)
