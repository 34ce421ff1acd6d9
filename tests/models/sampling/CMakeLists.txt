heddle_test(sampling SOURCES distinct_count_test.cpp kernel_history_test.cpp kriging_test.cpp samples_test.cpp
                             work_test.cpp
            USES heddle::sampling heddle::harness)

heddle_cuda_program(patterns OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/patterns SOURCES patterns.cu
                    HEADERS ${PROJECT_SOURCE_DIR}/sw/examples/cuda/example.cuh FLAGS -Wall -Wextra)
heddle_python_test(patterns)
