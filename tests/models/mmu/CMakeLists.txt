heddle_test(mmu SOURCES address_map_test.cpp faults_test.cpp tlb_test.cpp
            USES heddle::harness heddle::traffic heddle::mmu heddle::memory)
