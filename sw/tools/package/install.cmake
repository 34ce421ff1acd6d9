# An installation has the shape of the build folder, and its programs find their files by relative
# paths, so it may be moved anywhere.
include(CMakePackageConfigHelpers)

set(exported heddle_shared heddle_tools heddle-cc)
set(package_folder lib/cmake/heddle)

# Installs each program and shared library of `folder` and those below it where the build put it.
function(heddle_install_binaries folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
      get_target_property(place ${target} RUNTIME_OUTPUT_DIRECTORY)
    elseif(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
      get_target_property(place ${target} LIBRARY_OUTPUT_DIRECTORY)
    else()
      continue()
    endif()
    cmake_path(RELATIVE_PATH place BASE_DIRECTORY ${PROJECT_BINARY_DIR})
    string(REGEX REPLACE "^benchmarks" lib/heddle/benchmarks destination ${place})
    if(NOT destination MATCHES "^(bin|lib|libexec|share)(/|$)")
      continue()
    endif()
    # One run path serves in both places. CMake would pad one that it must change with empty
    # entries, which the loader takes for the current folder.
    file(RELATIVE_PATH as_built /${place} /lib)
    file(RELATIVE_PATH as_installed /${destination} /lib)
    set_target_properties(${target} PROPERTIES
      INSTALL_RPATH "$ORIGIN/${as_built};$ORIGIN/${as_installed}"
      INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
    set(export "")
    if(target IN_LIST exported)
      set(export EXPORT heddle)
    endif()
    install(TARGETS ${target} ${export} DESTINATION ${destination} INCLUDES DESTINATION include)
  endforeach()

  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    heddle_install_binaries(${child})
  endforeach()
endfunction()

install(DIRECTORY ${HEDDLE_DATA_DIRECTORY} DESTINATION share USE_SOURCE_PERMISSIONS)
heddle_install_binaries(${PROJECT_SOURCE_DIR})

foreach(folder IN LISTS HEDDLE_PUBLIC_HEADERS)
  install(DIRECTORY ${folder}/heddle DESTINATION include)
endforeach()

# What people build for processors of their own, or start from.
foreach(folder baremetal driver firmware examples)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/sw/${folder} DESTINATION share/heddle/src
          PATTERN compile_flags.txt EXCLUDE PATTERN .clang-tidy EXCLUDE)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/heddle)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/heddle)

install(EXPORT heddle NAMESPACE heddle:: FILE heddle-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(heddle-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES heddle-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/heddle-config-version.cmake
              ${PROJECT_SOURCE_DIR}/scripts/cmake/systemc.cmake
        DESTINATION ${package_folder})
install(SCRIPT register_icd.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Heddle project")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_PACKAGE_DESCRIPTION
      "Runs OpenCL and CUDA programs on a simulated card, which also fits into other platforms.")
  # With DESTDIR, the .icd file names the library's final place and not the staging folder.
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, libclc-22, libomp5-14, lld-22, ocl-icd-libopencl1")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, gcc-riscv64-unknown-elf, libfmt-dev, \
libsystemc-dev, make, picolibc-riscv64-unknown-elf, pkgconf, qemu-system-x86")
  set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
  include(CPack)
endif()
