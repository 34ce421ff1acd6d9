heddle_test(half SOURCES cuda_test.cpp opencl_test.cpp
            USES heddle::runtime heddle::command_harness fmt::fmt mpfr)
target_include_directories(half_test SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/sw/cuda/include)
add_dependencies(half_test heddle heddle-launch)

set(half_headers cases.hpp format_cases.hpp ${PROJECT_SOURCE_DIR}/tests/models/isa/reference.hpp)
if(HEDDLE_SANITIZE)  # its library cannot start if it is loaded after MPFR's
  set(sanitize -Xcompiler=-fsanitize=address)
endif()
foreach(name lengths values)
  heddle_cuda_program(cuda_half_${name} OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cuda_half_${name}
                      SOURCES ${name}.cu HEADERS ${half_headers}
                      FLAGS -std=c++20 -O0 -I${PROJECT_SOURCE_DIR} -lmpfr ${sanitize})
  add_dependencies(half_test cuda_half_${name})
endforeach()
