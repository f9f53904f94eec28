# The kernels and the run time with their tests, for another processor. run.py builds this.
cmake_minimum_required(VERSION 3.25)
project(KilnRuntime LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(root ${PROJECT_SOURCE_DIR}/../..)

add_library(warnings INTERFACE)
target_compile_options(warnings INTERFACE -Wall -Wextra -Wno-missing-field-initializers -Werror)
include(${root}/cmake/kernels.cmake)

add_library(googletest OBJECT ${GOOGLETEST}/src/gtest-all.cc ${GOOGLETEST}/src/gtest_main.cc)
target_include_directories(googletest SYSTEM PUBLIC ${GOOGLETEST} ${GOOGLETEST}/include)

file(GLOB sources CONFIGURE_DEPENDS ${root}/src/runtime/*.cpp)
add_library(kiln_runtime OBJECT ${sources} ${root}/src/base/error.cpp ${root}/src/os/memory.cpp)
add_executable(runtime ../runtime/runtime_test.cpp ../kernels/kernels_test.cpp)
foreach(target kiln_runtime runtime)
  target_include_directories(${target} PRIVATE ${root}/src)
  target_link_libraries(${target} PRIVATE warnings)
endforeach()
target_link_libraries(runtime PRIVATE kiln_runtime kiln_kernels googletest)
