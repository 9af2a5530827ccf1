add_executable(build_network build_network.cpp)
target_link_libraries(build_network PRIVATE gannet::gannet)
add_test(NAME example_build_network COMMAND build_network)
set_tests_properties(example_build_network PROPERTIES PASS_REGULAR_EXPRESSION "4.5 0 3.9 5 2 6 1")

# The tests build these against an installation. Here they are only known to the linters.
add_library(other_examples OBJECT EXCLUDE_FROM_ALL quantized_lstm.cpp plugin/negator.cpp)
target_link_libraries(other_examples PRIVATE gannet::gannet)
