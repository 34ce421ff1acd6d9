set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
heddle_cuda_program(cuda_test_kernels OUTPUT ${kernels} SOURCES kernels.cu FLAGS -c)
heddle_test(cuda SOURCES host_test.cpp pointers_test.cpp runtime_test.cpp streams_test.cpp ${kernels}
            USES heddle::cuda heddle::command_harness)
add_dependencies(cuda_test cuda_test_kernels)

heddle_test(cuda_cards SOURCES cards_test.cpp ${kernels}
            USES heddle::cuda heddle::command_harness heddle::run_files)
add_dependencies(cuda_cards_test cuda_test_kernels)

heddle_test(cuda_examples SOURCES examples_test.cpp USES heddle::command_harness)
add_dependencies(cuda_examples_test cuda_examples heddle)

heddle_test(cuda_programs SOURCES children_test.cpp libraries_test.cpp nvcc_options_test.cpp
            USES heddle::command_harness)
add_dependencies(cuda_programs_test heddle-cc heddle_cuda heddle)
