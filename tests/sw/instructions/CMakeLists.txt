heddle_python_test(custom_calls)
heddle_python_test(custom_mistakes)
heddle_python_test(custom_time)
heddle_python_test(custom_examples)
set_property(TEST custom_examples APPEND PROPERTY ENVIRONMENT
             CXXFLAGS=$<$<BOOL:${HEDDLE_SANITIZE}>:-fsanitize=address,undefined>)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
foreach(plugin odd_instructions variable_instruction)
  add_library(${plugin} MODULE ${plugin}.cpp)
  target_link_libraries(${plugin} PRIVATE heddle::heddle)
  target_compile_options(${plugin} PRIVATE ${HEDDLE_THROWS_IN_SIMULATION})
endforeach()

# A test builds the examples out of tree. This target only tells the linter their flags.
set(examples ${PROJECT_SOURCE_DIR}/sw/examples/instructions)
add_library(example_instructions OBJECT EXCLUDE_FROM_ALL
            ${examples}/sad4/sad4.cpp ${examples}/warp_scan/warp_scan.cpp)
set_target_properties(example_instructions PROPERTIES UNITY_BUILD OFF)
target_link_libraries(example_instructions PRIVATE heddle::heddle)
