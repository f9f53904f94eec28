cmake_minimum_required(VERSION 3.25)
project(Kiln VERSION 0.1.0 LANGUAGES CXX)

set(KILN_LIBTORCH "" CACHE PATH "A folder that holds libtorch's include/ and lib/")
set(KILN_PYTHON "" CACHE FILEPATH "A Python with PyTorch, which the tests compare against")
option(KILN_SCORE_ONLY "Build only what scores saved plans, which needs no PyTorch" OFF)
option(BUILD_TESTING "Register the tests" ON)
option(KILN_WARNINGS_AS_ERRORS "Fail on a compiler warning in Kiln's source" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# A conda environment holds the optional libraries beside libtorch.
list(APPEND CMAKE_PREFIX_PATH ${KILN_LIBTORCH})

find_program(CCACHE ccache)
if(CCACHE)
  # Without this sloppiness ccache passes over every file that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

add_library(warnings INTERFACE)
target_compile_options(warnings INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                       $<$<BOOL:${KILN_WARNINGS_AS_ERRORS}>:-Werror>)

# A sanitizer needs the shared one. conda-forge's archive has 12 MB of debugging information.
function(link_cxx_library_statically target)
  if(NOT KILN_SANITIZER)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
                        $<$<CONFIG:Release>:LINKER:--strip-debug>)
  endif()
endfunction()

include(cmake/sanitizers.cmake)
if(NOT KILN_SCORE_ONLY)
  include(cmake/libtorch.cmake)
endif()
include(cmake/optional.cmake)
add_subdirectory(runner)
add_subdirectory(src)
include(cmake/install_score.cmake)
if(KILN_SCORE_ONLY)
  return()
endif()
include(cmake/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
