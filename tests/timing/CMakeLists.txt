heddle_python_test(timing)
heddle_python_test(overlap)
