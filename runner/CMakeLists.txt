# The prelude is compiled in, so that the runner is one file. Later parts use earlier ones.
set(prelude_source "")
foreach(part lists tables utilities missing)
  file(READ prelude/${part}.q text)
  string(APPEND prelude_source "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude/${part}.q)
endforeach()
configure_file(prelude/prelude.h.in prelude.h @ONLY)

# Everything but main(), for tests and fuzzers to link. Each folder is one unity batch.
add_library(interpreter OBJECT)
set_target_properties(interpreter PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(folder core text parse eval verbs host ipc)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(interpreter PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
endforeach()
target_include_directories(interpreter PUBLIC . ${PROJECT_SOURCE_DIR}/src
                           PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# One block of memory is viewed as K, as Value and as its items.
target_compile_options(interpreter PUBLIC -fno-strict-aliasing)
find_package(Threads REQUIRED)
target_link_libraries(interpreter PUBLIC Threads::Threads ${CMAKE_DL_LIBS} PRIVATE warnings)

add_executable(runner main.cpp prompt.cpp)
set_target_properties(runner PROPERTIES OUTPUT_NAME kiln SKIP_BUILD_RPATH ON UNITY_BUILD OFF
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_definitions(runner PRIVATE KILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(runner PRIVATE interpreter warnings)
# Like kdb+, the runner loads no C++ library, which leaves an extension free to load a newer one.
link_cxx_library_statically(runner)
target_link_options(runner PRIVATE -rdynamic
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# libedit is opened by its path when a prompt is wanted, so that the runner needs no rpath.
find_library(EDITLINE_LIBRARY edit)
if(EDITLINE_LIBRARY)
  # The second is where `make install` copies one that is inside the checkout.
  cmake_path(RELATIVE_PATH EDITLINE_LIBRARY BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE copy)
  target_compile_definitions(runner PRIVATE KILN_LIBEDIT="${EDITLINE_LIBRARY}"
                             KILN_LIBEDIT_COPY="${copy}")
else()
  target_compile_definitions(runner PRIVATE KILN_LIBEDIT="libedit.so.2" KILN_LIBEDIT_COPY="libedit.so.2")
  message(NOTICE "kiln: the prompt will have no line editing until libedit is installed")
endif()
