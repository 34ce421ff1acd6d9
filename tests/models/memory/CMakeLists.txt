heddle_library(traffic SOURCES traffic.cpp USES heddle::harness)
heddle_test(memory SOURCES cache_test.cpp charging_test.cpp parts_test.cpp vram_test.cpp
            USES heddle::harness heddle::traffic heddle::memory heddle::gddr)
