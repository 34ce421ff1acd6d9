heddle_library(mmu
  SOURCES address_map.cpp fault_buffer.cpp mmu.cpp page_array.cpp page_tables.cpp page_walkers.cpp
          shared_tlb.cpp tlb.cpp
  USES heddle::support)
