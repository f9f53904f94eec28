# fuzz/replay.cmake links these tests again, with a sanitized run time.
add_library(runtime_tests OBJECT EXCLUDE_FROM_ALL runtime_test.cpp)
target_include_directories(runtime_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(runtime_tests PRIVATE $<TARGET_NAME_IF_EXISTS:GTest::gtest> warnings)

# It links neither libtorch nor q, and so shows that the run time needs neither.
add_googletest(runtime/programs)
target_link_libraries(runtime_programs PRIVATE runtime_tests kiln_base kiln_os kiln_kernels kiln_runtime)
repeat_on_each_set(runtime/programs)
