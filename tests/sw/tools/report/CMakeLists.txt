heddle_python_test(report)
heddle_test(time_shares SOURCES time_shares_test.cpp USES heddle::report)
