heddle_library(vm_options SOURCES vm_options.cpp PRIVATE Boost::json)

add_executable(heddle-vm
  booted_guest.cpp child.cpp guest_streams.cpp initramfs.cpp main.cpp own_peers.cpp plug.cpp
  qemu_line.cpp supervisor.cpp)
target_link_libraries(heddle-vm PRIVATE heddle::vm heddle::vm_options heddle::guest_services
                                        heddle::probes Boost::json Threads::Threads ${HEDDLE_ARCHIVE})
target_compile_options(heddle-vm PRIVATE ${HEDDLE_THROWS_IN_SIMULATION})

# scripts/setup puts the guest's kernel here. Without one, the card can still be plugged into a
# virtual machine of the user's own.
set(guest_folder ${HEDDLE_DATA_DIRECTORY}/vm)
if(NOT EXISTS ${guest_folder}/release)
  return()
endif()

# It runs before the guest has any library.
add_executable(heddle-init init/command.cpp init/main.cpp init/port.cpp init/system.cpp)
target_compile_options(heddle-init PRIVATE -fno-sanitize=all)
target_link_options(heddle-init PRIVATE -static -s -fno-sanitize=all)
target_link_libraries(heddle-init PRIVATE Threads::Threads)
set_target_properties(heddle-init PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(TARGET heddle-init POST_BUILD BYPRODUCTS ${guest_folder}/init
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:heddle-init> ${guest_folder}/init)
add_dependencies(heddle-vm heddle-init)
