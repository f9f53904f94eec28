# scripts/fetch-kx-library.sh puts KX's C library here, if it can be had.
file(GLOB kx_library CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/kx/libe.so)
if(kx_library)
  add_googletest(kx_host kx_host_test.cpp kx_link_test.cpp kx_table_test.cpp kx_threads_test.cpp)
  target_link_libraries(kx_host PRIVATE -Wl,--no-as-needed ${kx_library} ${CMAKE_DL_LIBS})
  target_compile_definitions(kx_host PRIVATE KILN_LIBRARY="$<TARGET_FILE:kiln>")
  set_target_properties(kx_host PROPERTIES ENABLE_EXPORTS ON)
else()
  add_test(NAME kx_host COMMAND sh -c "exit 77")
  set_tests_properties(kx_host PROPERTIES SKIP_RETURN_CODE 77)
endif()

add_googletest(capturable capturable_test.cpp)
target_link_libraries(capturable PRIVATE kiln_k kiln_args kiln_tensor kiln_cuda kiln_nn kiln_optim
                      interpreter libtorch warnings)
