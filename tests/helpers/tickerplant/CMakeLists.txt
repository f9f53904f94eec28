# scripts/fetch-kx-library.sh puts KX's C library here, if it can be had.
file(GLOB kx_library CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/kx/libe.so)
if(kx_library)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(tickerplant EXCLUDE_FROM_ALL ${sources})
  target_include_directories(tickerplant PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(tickerplant PRIVATE ${kx_library} warnings)
  set_target_properties(tickerplant PROPERTIES UNITY_BUILD_BATCH_SIZE 0
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(test_programs tickerplant)
endif()
