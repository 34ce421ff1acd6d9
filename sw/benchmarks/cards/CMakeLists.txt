# CUDA programs whose times on real cards are known. scripts/validate compares Heddle's with them.
add_custom_target(card_benchmarks)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.cuh)
foreach(name convolution reduction sgemm textbook)
  heddle_cuda_program(cards_${name} OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cards/${name}
                      SOURCES ${name}.cu HEADERS ${headers} FLAGS -Wall -Wextra)
  add_dependencies(card_benchmarks cards_${name})
endforeach()
