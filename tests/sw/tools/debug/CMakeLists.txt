heddle_python_test(debug)
heddle_python_test(debug_cards)
