# The target `sanitized_programs`, which scripts/sanitize-readers.sh builds and runs. The run time
# and the readers of files are compiled again, with ASan and UBSan. The rest is linked as it is.
add_custom_target(sanitized_programs)

add_library(sanitized INTERFACE)
target_compile_options(sanitized INTERFACE ${address_checks} -fno-sanitize-recover=all -O0 -g1)
target_compile_definitions(sanitized INTERFACE _GLIBCXX_ASSERTIONS)
# The sanitizer loads libstdc++ first, and it must be one new enough for libtorch. On kernels that
# place programs very randomly, GCC 12's crashes at the start unless the program's place is fixed.
target_link_options(sanitized INTERFACE ${address_checks} -no-pie LINKER:--allow-shlib-undefined
                    LINKER:-rpath,${KILN_LIBTORCH}/lib)

# add_sanitized(<name> <original> <source>...) compiles sources as the target <original> does.
function(add_sanitized name original)
  add_library(sanitized_${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(TARGET sanitized_${name} PROPERTY ${property} $<TARGET_PROPERTY:${original},${property}>)
  endforeach()
  target_include_directories(sanitized_${name} PRIVATE ${source}
                             $<TARGET_PROPERTY:${original},INCLUDE_DIRECTORIES>)
  # The original has been checked, both by the compiler and by clang-tidy.
  target_compile_options(sanitized_${name} PRIVATE -w)
  set_target_properties(sanitized_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
  get_target_property(libraries ${original} INTERFACE_LINK_LIBRARIES)
  target_link_libraries(sanitized_${name} PRIVATE sanitized INTERFACE ${libraries})
endfunction()

# The linker keeps the first copy of an inline function, so sanitized libraries are named first.
function(add_sanitized_program name)
  add_executable(${name} EXCLUDE_FROM_ALL)
  target_link_libraries(${name} PRIVATE ${ARGN} sanitized)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sanitized)
  add_dependencies(sanitized_programs ${name})
endfunction()

function(add_replay target)
  add_sanitized_program(replay_${target} ${ARGN} replay_driver)
  add_entry(replay_${target} ${target})
endfunction()

add_library(replay_driver OBJECT EXCLUDE_FROM_ALL replay.cpp)
target_link_libraries(replay_driver PRIVATE warnings)

foreach(layer runtime encoding plan)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${source}/${layer}/*.cpp)
  add_sanitized(${layer} kiln_${layer} ${sources})
endforeach()
target_sources(sanitized_plan PRIVATE plan.cpp)
add_replay(plan sanitized_plan sanitized_encoding sanitized_runtime kiln_base kiln_os kiln_kernels)

if(GTest_FOUND)
  add_sanitized_program(run_time_tests sanitized_runtime runtime_tests kiln_base kiln_os
                        kiln_kernels GTest::gtest_main)
endif()

# One batch for the four targets and their readers, so that ATen is parsed once.
add_sanitized(readers kiln_io ${readers} ${network_readers} safetensors.cpp pytorch.cpp onnx.cpp
              torch_export.cpp)
add_sanitized(protobuf kiln_protobuf ${source}/io/protobuf.cpp)
foreach(target safetensors pytorch onnx torch_export)
  add_replay(${target} sanitized_readers sanitized_protobuf ${tensor_layers} kiln_ops kiln_nn interpreter)
endforeach()
