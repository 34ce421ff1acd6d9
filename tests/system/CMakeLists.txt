heddle_cuda_program(random_program OUTPUT ${PROJECT_BINARY_DIR}/tests/bin/random_program
                    SOURCES random_program.cu HEADERS random_kernels.cuh FLAGS -Wall -Wextra)
heddle_cuda_program(overlaps OUTPUT ${PROJECT_BINARY_DIR}/tests/bin/overlaps
                    SOURCES overlaps.cu FLAGS -Wall -Wextra)
heddle_python_test(system)
