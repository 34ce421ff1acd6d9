heddle_library(vm
  SOURCES channel.cpp dma_port.cpp guest_memory.cpp iommu.cpp proxy.cpp qtest.cpp slot.cpp
          vfio_user.cpp
  USES heddle::heddle heddle::guest_adapter)
target_compile_options(heddle_vm PRIVATE ${HEDDLE_THROWS_IN_SIMULATION})
