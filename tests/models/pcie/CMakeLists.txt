heddle_test(pcie
  SOURCES contention_test.cpp function_test.cpp switch_test.cpp timing_test.cpp vram_window_test.cpp
  USES heddle::harness heddle::pcie heddle::sockets)
