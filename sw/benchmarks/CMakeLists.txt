find_package(OpenCL REQUIRED)

add_library(benchmark_harness STATIC harness/data.c harness/device.c harness/graph.c)
target_link_libraries(benchmark_harness PUBLIC m PRIVATE OpenCL::OpenCL)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
add_custom_target(benchmarks)

# opencl_program(TARGET KERNELS HOST): a program on the harness, with the file KERNELS built into it.
# It is named after that file.
function(opencl_program target kernels host)
  cmake_path(GET kernels STEM name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
  file(READ ${kernels} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  file(CONFIGURE OUTPUT ${name}_source.c CONTENT
       "const char benchmark_name[] = \"@name@\", kernel_source[] = \"@bytes@\";\n" @ONLY)

  add_executable(${target} ${host} ${CMAKE_CURRENT_BINARY_DIR}/${name}_source.c)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(${target} PRIVATE benchmark_harness)
endfunction()

# benchmark(GROUP NAME SMALL_SIZE [HOST]) builds benchmarks/NAME from GROUP/NAME.cl and
# GROUP/NAME.c, or GROUP/HOST.c where several share one. Tests run it at SMALL_SIZE.
function(benchmark group name small_size)
  set(host ${ARGN} ${name})
  list(GET host 0 host)
  opencl_program(benchmark_${name} ${group}/${name}.cl ${group}/${host}.c)
  add_dependencies(benchmarks benchmark_${name})
  set_property(GLOBAL APPEND PROPERTY HEDDLE_BENCHMARKS "${name} ${group} ${small_size}")
endfunction()

benchmark(basics vecadd 1003)
benchmark(basics sgemm_naive 35 sgemm)
benchmark(basics sgemm_tiled 35 sgemm)
benchmark(basics reduction 5003)
benchmark(basics transpose 67)
benchmark(basics histogram 5003)
benchmark(basics stencil 13)
benchmark(basics bfs_queue 500)

benchmark(rodinia backprop 100)
benchmark(rodinia bfs 500)
benchmark(rodinia btree 20)
benchmark(rodinia gaussian 19)
benchmark(rodinia hotspot 35)
benchmark(rodinia kmeans 300)
benchmark(rodinia lud 48)
benchmark(rodinia nn 1003)
benchmark(rodinia nw 48)
benchmark(rodinia pathfinder 300)
benchmark(rodinia srad 21)

benchmark(unstructured csv_scanner 70)
benchmark(unstructured glob_match 150)
benchmark(unstructured lz_tokenizer 35)
benchmark(unstructured miller_rabin 300)
benchmark(unstructured packet_filter 300)
benchmark(unstructured stack_vm 70)
benchmark(unstructured symbol_lookup 300)
benchmark(unstructured voxel_dda 20)

benchmark(loops binary_gcd 300)
benchmark(loops cell_lists 70)

benchmark(select activations 1003)
benchmark(select blackscholes 300)
benchmark(select bounce 150)
benchmark(select ray_boxes 150)
benchmark(select upwind 1003)

benchmark(cache row_reuse 150)

get_property(rows GLOBAL PROPERTY HEDDLE_BENCHMARKS)
list(JOIN rows "\n" rows)
file(CONFIGURE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/list.txt CONTENT "@rows@\n" @ONLY)

# Yardsticks for scripts/bench: a trivial program, and sgemm as a scalar loop for qemu-riscv64.
opencl_program(benchmark_launches yardsticks/launches.cl yardsticks/launches.c)
set(scalar ${CMAKE_CURRENT_SOURCE_DIR}/yardsticks/scalar)
set(scalar_sgemm ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scalar_sgemm.elf)
add_custom_command(OUTPUT ${scalar_sgemm} DEPENDS ${scalar}/sgemm.c ${scalar}/compile_flags.txt
  COMMAND ${HEDDLE_CLANG} @${scalar}/compile_flags.txt -nostdlib -static --ld-path=${HEDDLE_LLD}
          -Wl,-e,run ${scalar}/sgemm.c -o ${scalar_sgemm}
  VERBATIM)
add_custom_target(benchmark_scalar_sgemm ALL DEPENDS ${scalar_sgemm})
add_dependencies(benchmarks benchmark_launches benchmark_scalar_sgemm)

add_subdirectory(cards)
add_subdirectory(micro)
