heddle_library(backplane SOURCES backplane.cpp USES heddle::heddle)
