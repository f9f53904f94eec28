# Test programs are built by `make test` alone, so that `make` and `make demo` need no GoogleTest.
add_custom_target(test_programs)

set(tests ${CMAKE_CURRENT_SOURCE_DIR})
set(timeout 600)
if(KILN_SANITIZER)
  set(timeout 2400)
endif()
get_property(left_out GLOBAL PROPERTY KILN_LEFT_OUT)
list(JOIN left_out " " left_out)

function(add_q_test name)
  add_test(NAME ${name} COMMAND runner ${ARGN} WORKING_DIRECTORY ${tests})
  # A script that stops early never prints its count, and so fails.
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout}
                       PASS_REGULAR_EXPRESSION "[1-9][0-9]* passed, 0 failed\n$")
endfunction()

function(add_python_test name)
  add_test(NAME ${name} COMMAND ${KILN_PYTHON} ${ARGN} WORKING_DIRECTORY ${tests})
  set(path ${tests}/helpers:${tests}/helpers/tickerplant:${PROJECT_BINARY_DIR}/peers)
  # Tests run side by side, and OpenMP's waiting threads would spin on each other's cores.
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout} SKIP_RETURN_CODE 77
                       ENVIRONMENT "OMP_NUM_THREADS=1;PYTHONPATH=${path};KILN_LEFT_OUT=${left_out}")
  set_property(TEST ${name} APPEND PROPERTY
               ENVIRONMENT KILN_COMPARISONS=${PROJECT_BINARY_DIR}/tests/comparisons)
endfunction()

# add_googletest(<folder>/<name> <source>...) builds the program <folder>_<name>, and registers it.
find_package(GTest QUIET)
function(add_googletest name)
  string(REPLACE / _ program ${name})
  add_executable(${program} EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src ${tests})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${program} WORKING_DIRECTORY ${tests})
  if(GTest_FOUND)
    target_link_libraries(${program} PRIVATE GTest::gtest_main)
    # A packaged GoogleTest may need a newer libstdc++ than the compiler's. It finds its own.
    target_link_options(${program} PRIVATE LINKER:--allow-shlib-undefined)
    add_dependencies(test_programs ${program})
  endif()
endfunction()
if(NOT GTest_FOUND)
  add_custom_command(TARGET test_programs POST_BUILD
                     COMMAND echo "kiln: the tests need GoogleTest: install libgtest-dev"
                     COMMAND false)
endif()

# Runs a GoogleTest program again on each instruction set below the processor's own.
function(repeat_on_each_set name)
  string(REPLACE / _ program ${name})
  foreach(capability default avx2)
    add_test(NAME ${name}/${capability} COMMAND ${program})
    set_tests_properties(${name}/${capability} PROPERTIES
                         ENVIRONMENT ATEN_CPU_CAPABILITY=${capability})
  endforeach()
endfunction()

# A file's name says what kind of test it is. docs/testing.md has the table.
function(add_tests_by_name folder)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${tests}/${folder}
       ${tests}/${folder}/*.q ${tests}/${folder}/*.py)
  foreach(file IN LISTS files)
    set(path ${tests}/${folder}/${file})
    if(file MATCHES "^(ktorch_.*)\\.q$")
      add_q_test(${folder}/${CMAKE_MATCH_1}/fns ${path} fns)
      add_q_test(${folder}/${CMAKE_MATCH_1}/api ${path} api)
    elseif(file MATCHES "^(.*)\\.q$")
      add_q_test(${folder}/${CMAKE_MATCH_1} ${path})
    elseif(file MATCHES "^test_(.*)\\.py$")
      add_python_test(${folder}/python/${CMAKE_MATCH_1} ${path} $<TARGET_FILE:runner>)
    elseif(file MATCHES "^check_(.*)\\.py$")
      set(oracle helpers/oracle.py $<TARGET_FILE:runner> ${path})
      set(plain ${folder}/pytorch/${CMAKE_MATCH_1})
      set(mutated ${folder}/mutated/${CMAKE_MATCH_1})
      add_python_test(${plain} ${oracle})
      add_python_test(${mutated} ${oracle} mutate)
      # The first leaves its statements for the second, and for those that need every comparison's.
      set_tests_properties(${plain} PROPERTIES FIXTURES_SETUP "${plain};comparisons")
      set_tests_properties(${mutated} PROPERTIES FIXTURES_REQUIRED ${plain})
    endif()
  endforeach()
endfunction()

add_subdirectory(helpers/tickerplant tickerplant)

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${tests} *)
# `arm` is a project of its own, and `fuzz` holds programs that scripts run.
list(REMOVE_ITEM folders helpers arm fuzz)
foreach(folder IN LISTS folders)
  add_tests_by_name(${folder})
  # For what must be compiled, or takes other arguments.
  if(EXISTS ${tests}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
add_subdirectory(fuzz)

add_python_test(arm arm/run.py ${CMAKE_COMMAND} ${KILN_HIGHWAY_HEADERS} ${PROJECT_BINARY_DIR}/arm
                $<TARGET_FILE:runner>)
add_python_test(examples/all examples/examples.py $<TARGET_FILE:runner>)
add_python_test(packaging/install packaging/install.py ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})
add_python_test(packaging/probes packaging/probes.py ${CMAKE_COMMAND})
add_python_test(rules/coverage rules/coverage.py $<TARGET_FILE:runner>)
add_python_test(rules/structure rules/structure.py $<TARGET_FILE:kiln>)

set_tests_properties(rules/coverage tensor/python/link_sweep PROPERTIES FIXTURES_REQUIRED comparisons)
set_property(TEST runner/extension APPEND PROPERTY
             ENVIRONMENT KILN_TEST_EXTENSION=${PROJECT_BINARY_DIR}/tests/runner_extension)

# These start first, so that no core waits for one of them at the end.
set_tests_properties(api/python/flat_memory compile/python/imported_plans io/python/import_onnx
                     examples/all arm PROPERTIES COST 100)
# It compiles the run time twice on one core before it starts.
set_tests_properties(arm PROPERTIES TIMEOUT 1800)
