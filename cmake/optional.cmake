# An optional part is built in only if its code compiles and links against what is installed. So a
# release of PyTorch or of a library that changes an interface leaves that part out, with a notice.

# probe(<result> <source> [OPTIONS <compiler option>...] [LIBRARIES <library>...])
# Builds one source file as a shared library. The result is cached until the arguments or libtorch
# change, and a failure also until the source does.
function(probe result source)
  cmake_parse_arguments(PARSE_ARGV 2 probe "" "" "OPTIONS;LIBRARIES")
  set(source ${PROJECT_SOURCE_DIR}/${source})
  file(TIMESTAMP ${KILN_LIBTORCH}/lib/libtorch_cpu.so installed)
  file(MD5 ${source} content)
  string(MD5 key "${ARGV} ${KILN_LIBTORCH} ${installed}")
  set(log ${PROJECT_BINARY_DIR}/probes/${result}.log)

  if(NOT KILN_PROBED_${result} MATCHES "^${key} (works|${content})$")
    set(CMAKE_POSITION_INDEPENDENT_CODE OFF) # It would ask for the code of an executable.
    set(ENV{LC_ALL} C) # The linker's messages are read below.
    try_compile(works SOURCES ${source} NO_CACHE OUTPUT_VARIABLE output
                COMPILE_DEFINITIONS -fPIC -fvisibility=hidden ${probe_OPTIONS}
                CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/src
                LINK_OPTIONS -shared LINKER:--no-undefined,--warn-unresolved-symbols
                LINK_LIBRARIES ${probe_LIBRARIES})
    file(WRITE ${log} "${output}")
    # Only Kiln's other files and a sanitizer's run-time library may be absent from this link.
    string(REGEX MATCHALL "undefined (reference to `|symbol: )[A-Za-z0-9_:]*" undefined "${output}")
    list(FILTER undefined EXCLUDE REGEX "[` ](kiln::|__)")
    if(works AND NOT undefined)
      set(KILN_PROBED_${result} "${key} works" CACHE INTERNAL "")
    else()
      set(KILN_PROBED_${result} "${key} ${content}" CACHE INTERNAL "")
    endif()
  endif()

  string(COMPARE EQUAL "${KILN_PROBED_${result}}" "${key} works" works)
  set(${result} ${works} PARENT_SCOPE)
  if(NOT works)
    message(NOTICE "kiln: ${result} does not build here; ${log} says why")
  endif()
endfunction()

# Gives the notice, and records the part for the tests, which read KILN_LEFT_OUT.
function(leave_out part notice)
  message(NOTICE "kiln: ${notice}")
  set_property(GLOBAL APPEND PROPERTY KILN_LEFT_OUT ${part})
endfunction()
