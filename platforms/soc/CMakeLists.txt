heddle_library(soc SOURCES devices.cpp soc.cpp USES heddle::backplane)
