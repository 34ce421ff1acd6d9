# The library is IR from the same front end and target as users' code, so that both pass structs
# the same way. heddle-cc links what a program uses.
set(sources atomics.cl conversions.cl corrections.cl error_function.cl exponential.cl fmod.cl
            gamma.cl hyperbolic.cl inverse_trigonometry.cl ldexp.cl libm.cl logarithm.cl math.cl
            native.cl power.cl trigonometry.cl work_item.cl
            cuda.c half.c heap.c launch.c narrow_atomics.c printf.c)
# Without the full header, defining one overload of a built-in would hide all its others.
set(flags_for.cl -cl-std=CL1.2 -cl-no-stdinc -include opencl-c.h -Wno-c23-extensions)
set(flags_for.c -std=c23)

foreach(source IN LISTS sources)
  cmake_path(GET source EXTENSION ending)
  add_custom_command(
    OUTPUT ${source}.bc
    COMMAND ${HEDDLE_CLANG} --target=nvptx64-unknown-nvidiacl ${flags_for${ending}} -O2 -Wall
            -Wextra -Werror -ffreestanding -ffp-contract=off -fno-vectorize -fno-slp-vectorize
            ${HEDDLE_INCLUDE_OPTIONS} -MD -MF ${source}.d -emit-llvm
            -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${source}.bc
    DEPENDS ${source} DEPFILE ${source}.d VERBATIM)
endforeach()

find_program(HEDDLE_LLVM_LINK llvm-link-22 REQUIRED)
list(TRANSFORM sources APPEND .bc OUTPUT_VARIABLE parts)
file(MAKE_DIRECTORY ${HEDDLE_DATA_DIRECTORY})
add_custom_command(OUTPUT ${HEDDLE_DATA_DIRECTORY}/device.bc DEPENDS ${parts}
                   COMMAND ${HEDDLE_LLVM_LINK} ${parts} -o ${HEDDLE_DATA_DIRECTORY}/device.bc)
add_custom_target(heddle_device_library DEPENDS ${HEDDLE_DATA_DIRECTORY}/device.bc)
