# The two libraries that score saved plans without libtorch: kilnscore.so for q, and
# libkilnscore.so for C. Each has the C++ library linked in and hidden, so that it neither needs
# nor meets the one that its host has.
set(run_time kiln_base kiln_os kiln_runtime kiln_encoding kiln_plan kiln_kernels)

add_library(kilnscore MODULE score_library/q_exports.cpp)
set_target_properties(kilnscore PROPERTIES PREFIX "")
target_link_libraries(kilnscore PRIVATE kiln_k kiln_args kiln_score_api)

add_library(kilnscore_c SHARED score_library/c_exports.cpp)
set_target_properties(kilnscore_c PROPERTIES OUTPUT_NAME kilnscore EXPORT_NAME score SOVERSION 1)
target_include_directories(kilnscore_c INTERFACE $<INSTALL_INTERFACE:include>
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/score_library>)

foreach(library kilnscore kilnscore_c)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/score_library/$<IF:$<STREQUAL:${library},kilnscore>,q,c>_exports.map)
  set_target_properties(${library} PROPERTIES UNITY_BUILD OFF SKIP_BUILD_RPATH ON)
  target_include_directories(${library} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${library} PRIVATE ${run_time} $<BUILD_INTERFACE:warnings>)
  # Each thread's buffers have destructors in the library, so it must never be unloaded.
  target_link_options(${library} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete
                      LINKER:--as-needed LINKER:--gc-sections)
  link_cxx_library_statically(${library})
endforeach()
