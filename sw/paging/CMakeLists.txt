heddle_library(paging SOURCES pager.cpp policies.cpp USES heddle::support)
