# Test programs are built by `make test` alone, so that `make` and `make demo` need no GoogleTest.
add_custom_target(test_programs)

set(timeout 600)
if(KILN_SANITIZER)
  set(timeout 2400)
endif()

# Registers each q script in a folder as the test <folder>/<name>, or once for each further
# argument, which the script receives. Scripts run in tests/.
function(add_q_tests folder)
  file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${folder}/*.q)
  foreach(script IN LISTS scripts)
    get_filename_component(name ${script} NAME_WE)
    foreach(argument IN LISTS ARGN)
      add_q_test(${folder}/${name}/${argument} ${script} ${argument})
    endforeach()
    if(NOT ARGN)
      add_q_test(${folder}/${name} ${script})
    endif()
  endforeach()
endfunction()

function(add_q_test name)
  add_test(NAME ${name} COMMAND runner ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  # A script that stops early never prints its count, and so fails.
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout}
                       PASS_REGULAR_EXPRESSION "[1-9][0-9]* passed, 0 failed\n$")
endfunction()

# add_googletest(<name> <source>...) builds and registers one GoogleTest program.
find_package(GTest QUIET)
function(add_googletest name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  if(GTest_FOUND)
    target_link_libraries(${name} PRIVATE GTest::gtest_main)
    # A packaged GoogleTest may need a newer libstdc++ than the compiler's. It finds its own.
    target_link_options(${name} PRIVATE LINKER:--allow-shlib-undefined)
    add_dependencies(test_programs ${name})
  endif()
endfunction()
if(NOT GTest_FOUND)
  add_custom_command(TARGET test_programs POST_BUILD
                     COMMAND echo "kiln: the tests need GoogleTest: install libgtest-dev"
                     COMMAND false)
endif()

add_subdirectory(tickerplant)
add_subdirectory(runner)
add_q_tests(library fns api)
add_q_tests(kiln)

get_property(left_out GLOBAL PROPERTY KILN_LEFT_OUT)
list(JOIN left_out " " left_out)

function(add_python_test name)
  add_test(NAME ${name} COMMAND ${KILN_PYTHON} ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  # Tests run side by side, and OpenMP's waiting threads would spin on each other's cores.
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout} SKIP_RETURN_CODE 77 ENVIRONMENT
    "OMP_NUM_THREADS=1;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/pytorch:${PROJECT_BINARY_DIR}/peers")
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT "KILN_LEFT_OUT=${left_out}")
endfunction()

# Each of these writes a q script with values from PyTorch. It runs through both entry points, and
# once more with its calls mutated.
file(GLOB comparisons CONFIGURE_DEPENDS pytorch/check_*.py)
foreach(comparison IN LISTS comparisons)
  get_filename_component(module ${comparison} NAME_WE)
  string(REPLACE check_ "" name ${module})
  add_python_test(pytorch/${name} pytorch/oracle.py $<TARGET_FILE:runner> ${module})
  add_python_test(mutated/${name} pytorch/oracle.py $<TARGET_FILE:runner> ${module} mutate)
endforeach()

file(GLOB programs CONFIGURE_DEPENDS kiln/test_*.py)
foreach(program IN LISTS programs)
  get_filename_component(module ${program} NAME_WE)
  string(REPLACE test_ "" name ${module})
  add_python_test(kiln/python/${name} ${program} $<TARGET_FILE:runner>)
endforeach()

add_python_test(coverage pytorch/coverage.py $<TARGET_FILE:runner>)
add_python_test(examples examples.py $<TARGET_FILE:runner>)
add_python_test(install install.py ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})
add_python_test(arm arm/run.py ${CMAKE_COMMAND} ${KILN_HIGHWAY_HEADERS} ${PROJECT_BINARY_DIR}/arm
                $<TARGET_FILE:runner>)
add_python_test(probes probes.py ${CMAKE_COMMAND})
add_python_test(structure structure.py $<TARGET_FILE:kiln>)

# These start first, so that no core waits for one of them at the end.
set_tests_properties(kiln/python/flat_memory kiln/python/imported_plans kiln/python/import_onnx examples arm
                     PROPERTIES COST 100)

add_test(NAME reference
         COMMAND sh -c "\"$0\" scripts/reference.q | diff docs/reference.md -" $<TARGET_FILE:runner>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_test(NAME chart COMMAND sh -c "\"$0\" bench/chart.py | diff docs/speed.svg -" ${KILN_PYTHON}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_subdirectory(native)
add_subdirectory(fuzz)
