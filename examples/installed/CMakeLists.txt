cmake_minimum_required(VERSION 3.25)
project(uses_gannet LANGUAGES C CXX)

find_package(gannet 0.1 REQUIRED)
add_executable(best_class best_class.c)
add_executable(quantized_lstm ../quantized_lstm.cpp)
target_link_libraries(best_class PRIVATE gannet::gannet)
target_link_libraries(quantized_lstm PRIVATE gannet::gannet)
