add_executable(build_network build_network.cpp)
target_link_libraries(build_network PRIVATE gannet::gannet)
add_test(NAME example_build_network COMMAND build_network)
set_tests_properties(example_build_network PROPERTIES PASS_REGULAR_EXPRESSION "4.5 0 3.9 5 2 6 1")
