find_file(HEDDLE_LIBCLC nvptx64--nvidiacl.bc PATHS /usr/lib/clc REQUIRED)
execute_process(COMMAND gcc -print-file-name=include OUTPUT_VARIABLE gcc_headers
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

add_subdirectory(backend)

add_executable(heddle-cc
  addresses.cpp assembly.cpp build_options.cpp code_generator.cpp code_needs.cpp conversions.cpp
  copies.cpp cuda_arguments.cpp cuda_ir.cpp debug_info.cpp defined_behaviour.cpp division.cpp
  executable.cpp files.cpp float_options.cpp front_end.cpp host_program.cpp instructions.cpp ir.cpp
  kernels.cpp launch_brackets.cpp library.cpp linker.cpp long_code.cpp loop_passes.cpp lowering.cpp
  main.cpp managed_variables.cpp memory_accesses.cpp nvcc_options.cpp optimiser.cpp options.cpp
  registration.cpp shared_memory.cpp signed_overflow.cpp source_meaning.cpp value_flow.cpp
  warp_needs.cpp)
# It uses Clang's namespace, whose names clash with LLVM's.
set_source_files_properties(source_meaning.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The time goes in LLVM's libraries, so optimising this code harder would only slow the build.
target_compile_options(heddle-cc PRIVATE -O1)
# With a sanitizer, GCC gives a false warning in LLVM's headers.
target_compile_options(heddle-cc PRIVATE $<$<BOOL:${HEDDLE_SANITIZE}>:-Wno-maybe-uninitialized>)
target_compile_definitions(heddle-cc PRIVATE HEDDLE_LLVM="${HEDDLE_LLVM}"
                                             HEDDLE_LIBCLC="${HEDDLE_LIBCLC}"
                                             HEDDLE_GCC_HEADERS="${gcc_headers}")
target_link_libraries(heddle-cc PRIVATE
  heddle::backend heddle::compiler heddle::flow_graph heddle::reconvergence heddle::basics heddle::isa
  ${HEDDLE_LLVM}/lib/liblldELF.a ${HEDDLE_LLVM}/lib/liblldCommon.a heddle::llvm z zstd)
target_link_options(heddle-cc PRIVATE -B${HEDDLE_LLVM_BIN} -fuse-ld=lld
                    LINKER:--as-needed,--allow-shlib-undefined,--gc-sections,--strip-debug)
add_dependencies(heddle-cc heddle_device_library)

# CUDA programs compile against these, in the build folder as in an installation.
file(GLOB_RECURSE cuda_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sw/cuda/include/*.h)
foreach(header IN LISTS cuda_headers)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/sw/cuda/include ${header})
  configure_file(${header} ${HEDDLE_DATA_DIRECTORY}/cuda/${name} COPYONLY)
endforeach()
foreach(header models/include/heddle/abi/abi.h sw/include/heddle/device/instructions.h
               sw/include/heddle/device/launch.h sw/include/heddle/device/libm_names.h)
  string(REGEX MATCH "[^/]+/[^/]+$" name ${header})
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${HEDDLE_DATA_DIRECTORY}/cuda/heddle/${name}
                 COPYONLY)
endforeach()
