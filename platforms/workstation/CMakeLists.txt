heddle_library(machine SOURCES bus_hooks.cpp host.cpp host_memory.cpp machine.cpp
               USES heddle::backplane)
