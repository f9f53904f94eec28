# scripts/fuzz.sh builds the programs, with clang. Any other build only compiles their sources.
set(targets q_source deserialise decompress csv binder safetensors pytorch onnx torch_export plan)
set(source ${PROJECT_SOURCE_DIR}/src)

find_package(ZLIB REQUIRED)

if(NOT KILN_FUZZ)
  list(TRANSFORM targets APPEND .cpp)
  add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${targets})
  # Each defines the same entry point.
  set_target_properties(fuzz_sources PROPERTIES UNITY_BUILD OFF)
  target_include_directories(fuzz_sources PRIVATE ${source} ${PROJECT_SOURCE_DIR}/runner)
  target_link_libraries(fuzz_sources PRIVATE libtorch ZLIB::ZLIB warnings)
  add_dependencies(test_programs fuzz_sources)
  return()
endif()

# The rest of the layer `io` would bring in all the others.
set(readers pickle pickled_tensors pytorch pytorch_legacy pytorch_zip safetensors)
set(network_readers onnx onnx_tensors onnx_weights torch_export torch_export_weights)
foreach(group readers network_readers)
  list(TRANSFORM ${group} REPLACE .+ ${source}/io/\\0.cpp)
  add_library(fuzz_${group} OBJECT ${${group}})
  target_include_directories(fuzz_${group} PRIVATE ${source})
  target_include_directories(fuzz_${group} SYSTEM PRIVATE ${KILN_JSON_HEADERS})
  target_link_libraries(fuzz_${group} PUBLIC libtorch ZLIB::ZLIB)
endforeach()

foreach(name IN LISTS targets)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE interpreter)
  # A packaged libtorch may need a newer libstdc++ than the compiler's. It finds its own.
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer LINKER:--allow-shlib-undefined)
endforeach()
foreach(name binder safetensors pytorch onnx torch_export)
  target_link_libraries(fuzz_${name} PRIVATE kiln_base kiln_os kiln_json kiln_kernels kiln_k kiln_args kiln_tensor kiln_cuda libtorch)
endforeach()
target_link_libraries(fuzz_binder PRIVATE kiln_ops kiln_nn kiln_optim)
target_link_libraries(fuzz_safetensors PRIVATE fuzz_readers)
target_link_libraries(fuzz_pytorch PRIVATE fuzz_readers)
foreach(name onnx torch_export)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_readers fuzz_network_readers kiln_protobuf kiln_ops kiln_nn)
endforeach()
target_link_libraries(fuzz_plan PRIVATE kiln_base kiln_os kiln_runtime kiln_encoding kiln_plan kiln_kernels)
