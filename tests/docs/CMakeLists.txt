# The pages that are generated must be up to date. examples/examples.py runs the q in the others.
add_test(NAME docs/reference
         COMMAND sh -c "\"$0\" scripts/reference.q | diff docs/reference.md -" $<TARGET_FILE:runner>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_test(NAME docs/chart COMMAND sh -c "\"$0\" bench/chart.py | diff docs/speed.svg -" ${KILN_PYTHON}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
