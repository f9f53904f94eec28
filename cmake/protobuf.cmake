# ONNX's files are protocol buffers. The files that read and write them are compiled apart from
# libtorch, whose wheels have carried the headers of a private protobuf. For the same reason, the
# headers are taken only from the prefix that has the library.
add_library(kiln_protobuf OBJECT io/protobuf.cpp io/protobuf_writer.cpp)
target_include_directories(kiln_protobuf PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kiln_protobuf PRIVATE warnings)
target_link_libraries(kiln PRIVATE kiln_protobuf)

find_library(KILN_PROTOBUF_LIBRARY libprotobuf.so)
cmake_path(GET KILN_PROTOBUF_LIBRARY PARENT_PATH protobuf_folder)
find_path(KILN_PROTOBUF_HEADERS google/protobuf/io/coded_stream.h
          PATHS ${protobuf_folder}/../include ${protobuf_folder}/../../include NO_DEFAULT_PATH)
if(KILN_PROTOBUF_LIBRARY AND KILN_PROTOBUF_HEADERS)
  # Without NDEBUG, its inline functions log through Abseil's libraries.
  set(protobuf_options -DKILN_HAS_PROTOBUF -DNDEBUG)
  probe(libprotobuf src/io/protobuf.cpp OPTIONS ${protobuf_options} -I${KILN_PROTOBUF_HEADERS}
        LIBRARIES ${KILN_PROTOBUF_LIBRARY})
endif()
if(libprotobuf)
  target_compile_options(kiln_protobuf PRIVATE ${protobuf_options})
  target_include_directories(kiln_protobuf SYSTEM PRIVATE ${KILN_PROTOBUF_HEADERS})
  target_link_libraries(kiln_protobuf PUBLIC ${KILN_PROTOBUF_LIBRARY})
else()
  leave_out(libprotobuf "ONNX files are left out; for those, install libprotobuf-dev")
endif()
