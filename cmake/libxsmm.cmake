# libxsmm is linked statically, with its stand-ins for BLAS, and exports.map keeps both private. The
# shared library would bring in a BLAS of its own, which then takes over libtorch's calls to MKL.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return() # version 1 generates code for no other processor
endif()
find_library(KILN_XSMM_ARCHIVE libxsmm.a)
find_library(KILN_XSMM_NO_BLAS libxsmmnoblas.a)
# Only version 1 has this header. Version 2 has another interface.
find_path(KILN_XSMM_HEADERS libxsmm_dnn.h)

if(KILN_XSMM_ARCHIVE AND KILN_XSMM_NO_BLAS AND KILN_XSMM_HEADERS)
  # runtime/libxsmm_product.cpp has the two wrappers, and says why.
  set(xsmm_libraries ${KILN_XSMM_ARCHIVE} ${KILN_XSMM_NO_BLAS} ${CMAKE_DL_LIBS} -pthread
                     -Wl,--wrap=putenv,--wrap=pthread_yield)
  probe(libxsmm src/runtime/libxsmm_product.cpp OPTIONS -DKILN_HAS_LIBXSMM -idirafter${KILN_XSMM_HEADERS}
        LIBRARIES ${xsmm_libraries})
endif()
if(libxsmm)
  target_compile_definitions(kiln_runtime PRIVATE KILN_HAS_LIBXSMM)
  target_include_directories(kiln_runtime SYSTEM PRIVATE ${KILN_XSMM_HEADERS})
  target_link_libraries(kiln_runtime PUBLIC ${xsmm_libraries})
else()
  leave_out(libxsmm "plans are slower without libxsmm; for that, install libxsmm-dev (1.17)")
endif()
