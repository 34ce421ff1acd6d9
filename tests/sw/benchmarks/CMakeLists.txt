heddle_test(benchmarks SOURCES benchmarks_test.cpp USES heddle::command_harness)

opencl_program(wrong_answers wrong_answers.cl wrong_answers.c)
add_dependencies(benchmarks_test benchmarks wrong_answers)

heddle_python_test(validate)
heddle_python_test(configurations)
heddle_python_test(cards)
