cmake_minimum_required(VERSION 3.25)
project(negator LANGUAGES CXX)

find_package(gannet 0.1 REQUIRED)
add_library(Negator MODULE negator.cpp)
target_link_libraries(Negator PRIVATE gannet::gannet)
set_target_properties(Negator PROPERTIES PREFIX "")
