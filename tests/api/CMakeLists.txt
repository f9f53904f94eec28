# What is built for TSan.
add_custom_target(threaded_test_programs)

# scripts/fetch-kx-library.sh puts KX's C library here, if it can be had.
file(GLOB kx_library CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/kx/libe.so)
if(kx_library)
  add_googletest(kx_host kx_host_test.cpp kx_link_test.cpp kx_table_test.cpp kx_threads_test.cpp)
  target_link_libraries(kx_host PRIVATE -Wl,--no-as-needed ${kx_library} ${CMAKE_DL_LIBS})
  target_compile_definitions(kx_host PRIVATE KILN_LIBRARY="$<TARGET_FILE:kiln>")
  set_target_properties(kx_host PROPERTIES ENABLE_EXPORTS ON)
  add_dependencies(kx_host kiln)
  add_dependencies(threaded_test_programs kx_host)
  # A test of threads has the word in its name.
  set_tests_properties(kx_host PROPERTIES ENVIRONMENT GTEST_FILTER=-*Thread*)
  add_test(NAME kx_threads COMMAND kx_host --gtest_filter=*Thread*)
else()
  foreach(name kx_host kx_threads)
    add_test(NAME ${name} COMMAND sh -c "exit 77")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()

add_googletest(signals signals_test.cpp)
target_link_libraries(signals PRIVATE interpreter warnings)
target_compile_definitions(signals PRIVATE KILN_FOLDER="$<TARGET_FILE_DIR:kiln>")
target_link_options(signals PRIVATE -rdynamic
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/runner/exports.map)

add_googletest(capturable capturable_test.cpp)
target_link_libraries(capturable PRIVATE kiln_base kiln_os kiln_json kiln_kernels kiln_k kiln_args kiln_tensor kiln_cuda kiln_ops kiln_nn
                      kiln_optim interpreter libtorch warnings)

# It links neither libtorch nor q, and so shows that the run time needs neither.
add_googletest(runtime runtime_test.cpp kernels_test.cpp)
target_link_libraries(runtime PRIVATE kiln_base kiln_kernels kiln_runtime warnings)
foreach(capability default avx2)
  add_test(NAME runtime/${capability} COMMAND runtime)
  set_tests_properties(runtime/${capability} PROPERTIES ENVIRONMENT ATEN_CPU_CAPABILITY=${capability})
endforeach()

# With a run time of its own: in a program, libxsmm's stand-ins for BLAS would take libtorch's calls.
file(GLOB runtime_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/runtime/*.cpp)
add_googletest(passes passes_test.cpp ${runtime_sources})
set_source_files_properties(passes_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
foreach(layer base os json kernels encoding k args tensor cuda ops nn data graph compile)
  target_link_libraries(passes PRIVATE kiln_${layer})
endforeach()
target_link_libraries(passes PRIVATE interpreter libtorch warnings)
