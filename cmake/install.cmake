# The component `kiln` of `make install`, which adds to `score`.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME kiln)
install(TARGETS kiln LIBRARY DESTINATION lib)
install(FILES q/kiln.q q/kilncheck.q DESTINATION lib)

# The path to libraries is absolute, since kdb+ opens kiln.so through a link. Those inside the
# checkout are copied to lib/kiln/, in the same arrangement, by which they find one another.
set(search_path "")
foreach(library ${KILN_LIBTORCH}/lib/libtorch.so ${KILN_PNG_LIBRARY} ${KILN_CRC32C_LIBRARY}
                ${KILN_PROTOBUF_LIBRARY} ${ZLIB_LIBRARY_RELEASE})
  cmake_path(GET library PARENT_PATH folder)
  cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${folder}" is_in_checkout)
  if(is_in_checkout)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    list(APPEND search_path ${CMAKE_INSTALL_PREFIX}/lib/kiln/${folder})
  elseif(folder AND NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND search_path ${folder})
  endif()
endforeach()
list(REMOVE_DUPLICATES search_path)
set_target_properties(kiln PROPERTIES INSTALL_RPATH "${search_path}")

install(CODE "set(checkout [[${PROJECT_SOURCE_DIR}]])
              set(library [[$<TARGET_FILE:kiln>]])
              set(editline [[${EDITLINE_LIBRARY}]])")
install(SCRIPT cmake/install_libraries.cmake)
