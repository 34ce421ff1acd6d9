set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Reading SystemC, Boost and LLVM once a folder builds five times as fast, and inlines across files.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# The build folder has the shape of an installation, so programs find their files the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(HEDDLE_DATA_DIRECTORY ${PROJECT_BINARY_DIR}/share/heddle)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Inside a project that names no build type, the simulator would be many times too slow.
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Contraction would make results depend on whether the host has fused multiply-add.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off
                    -fno-semantic-interposition $<$<COMPILE_LANGUAGE:CXX>:-fvisibility-inlines-hidden>
                    $<$<BOOL:${HEDDLE_WERROR}>:-Werror>)

if(HEDDLE_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  # For code that throws once simulation has begun. SystemC 2.3.4 tells AddressSanitizer the wrong bounds of
  # the stack, so the frames that an exception unwinds would stay poisoned.
  set(HEDDLE_THROWS_IN_SIMULATION --param=asan-stack=0 -D_GLIBCXX_ASSERTIONS)
endif()
