heddle_test(device SOURCES cuda_test.cpp headers_test.cpp language_test.cpp math_test.cpp
                           single_precision_test.cpp
            USES heddle::runtime heddle::command_harness fmt::fmt mpfr)
add_dependencies(device_test heddle)

foreach(name accuracy call_lengths features groups intrinsics warp_widths)
  heddle_cuda_program(cuda_${name} OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cuda_${name}
                      SOURCES ${name}.cu HEADERS checks.cuh FLAGS -std=c++20 -O0)
  add_dependencies(device_test cuda_${name})
endforeach()
