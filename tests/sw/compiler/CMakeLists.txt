heddle_test(compiler SOURCES client_test.cpp command_test.cpp kernels_test.cpp
            USES heddle::compiler heddle::isa heddle::command_harness)
add_dependencies(compiler_test heddle-cc heddle_cuda heddle)

heddle_python_test(random_arithmetic)
heddle_python_test(defined_behaviour)
heddle_python_test(long_code)
heddle_python_test(registers)
