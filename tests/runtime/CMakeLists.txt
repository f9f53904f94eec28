# It links neither libtorch nor q, and so shows that the run time needs neither.
add_googletest(runtime/programs runtime_test.cpp)
target_link_libraries(runtime_programs PRIVATE kiln_base kiln_kernels kiln_runtime warnings)
repeat_on_each_set(runtime/programs)
