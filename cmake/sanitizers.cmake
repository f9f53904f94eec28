# The builds that scripts/sanitize.sh makes. See docs/testing.md.
set(KILN_SANITIZER "" CACHE STRING "`address` for ASan with UBSan, `thread` for TSan, or nothing")
# The check of dynamic types needs type information that libtorch does not export.
set(address_checks -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=vptr)
if(NOT KILN_SANITIZER)
  return()
elseif(KILN_SANITIZER STREQUAL address)
  set(checks ${address_checks})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
elseif(KILN_SANITIZER STREQUAL thread)
  # GCC warns that TSan cannot follow a fence in libtorch's headers, which only Python's tensors reach.
  set(checks -fsanitize=thread -Wno-tsan)
else()
  message(FATAL_ERROR "KILN_SANITIZER is '${KILN_SANITIZER}': expected address or thread")
endif()

add_compile_options(${checks} -fno-sanitize-recover=all -g1 -fno-omit-frame-pointer)
# A sanitizer needs libstdc++ loaded from the start, and it must be one new enough for libtorch.
add_link_options(${checks} LINKER:-rpath,${KILN_LIBTORCH}/lib)
