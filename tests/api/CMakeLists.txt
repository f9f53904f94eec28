# What is built for TSan.
add_custom_target(threaded_test_programs)

# scripts/fetch-kx-library.sh puts KX's C library here, if it can be had.
file(GLOB kx_library CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/kx/libe.so)
if(kx_library)
  add_googletest(api/kx_host kx_host_test.cpp kx_link_test.cpp kx_table_test.cpp kx_threads_test.cpp)
  target_link_libraries(api_kx_host PRIVATE -Wl,--no-as-needed ${kx_library} ${CMAKE_DL_LIBS})
  target_compile_definitions(api_kx_host PRIVATE KILN_LIBRARY="$<TARGET_FILE:kiln>")
  set_target_properties(api_kx_host PROPERTIES ENABLE_EXPORTS ON)
  add_dependencies(api_kx_host kiln)
  add_dependencies(threaded_test_programs api_kx_host)
  # A test of threads has the word in its name.
  set_tests_properties(api/kx_host PROPERTIES ENVIRONMENT GTEST_FILTER=-*Thread*)
  add_test(NAME api/kx_threads COMMAND api_kx_host --gtest_filter=*Thread*)
else()
  foreach(name api/kx_host api/kx_threads)
    add_test(NAME ${name} COMMAND sh -c "exit 77")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()

add_googletest(api/signals signals_test.cpp)
target_link_libraries(api_signals PRIVATE interpreter warnings)
target_compile_definitions(api_signals PRIVATE KILN_FOLDER="$<TARGET_FILE_DIR:kiln>")
target_link_options(api_signals PRIVATE -rdynamic
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/runner/exports.map)
