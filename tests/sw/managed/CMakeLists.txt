heddle_cuda_program(managed_scenarios OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/scenarios
  SOURCES calls.cu host.cu random.cu scenario.cu traffic.cu variables.cu HEADERS scenario.cuh
  FLAGS -rdc=true -std=c++17)

add_library(newest MODULE newest.cpp)
target_link_libraries(newest PRIVATE heddle::heddle)
set_target_properties(newest PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

heddle_python_test(managed)
heddle_test(managed_reset SOURCES reset_test.cpp USES heddle::machine heddle::harness)
