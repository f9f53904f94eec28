add_library(runner_extension MODULE EXCLUDE_FROM_ALL ../helpers/extension.cpp)
target_include_directories(runner_extension PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(runner_extension PRIVATE warnings)
set_target_properties(runner_extension PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(test_programs runner_extension)

add_googletest(runner/capi capi_test.cpp sealed_test.cpp)
target_link_libraries(runner_capi PRIVATE interpreter warnings)

add_googletest(runner/serialise serialise_test.cpp)
target_link_libraries(runner_serialise PRIVATE interpreter warnings)
target_compile_definitions(runner_serialise PRIVATE KX_LIBRARY="${PROJECT_BINARY_DIR}/kx/libe.so")
set_tests_properties(runner/serialise PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")

add_googletest(runner/command command_test.cpp)
target_link_libraries(runner_command PRIVATE util warnings)
target_compile_definitions(runner_command PRIVATE RUNNER="$<TARGET_FILE:runner>"
                           EXTENSION="$<TARGET_FILE:runner_extension>"
                           CAPI_HEADER="${PROJECT_SOURCE_DIR}/src/k/capi.h"
                           KILN_VERSION="${PROJECT_VERSION}")
add_dependencies(runner_command runner runner_extension)
