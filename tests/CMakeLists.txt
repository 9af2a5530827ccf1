if(CMAKE_CROSSCOMPILING)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL SYSTEM)
else()
  find_package(GTest REQUIRED)
endif()

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/(arm|fuzz)/[^/]*$")
add_executable(gannet_tests ${sources})
target_include_directories(gannet_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(gannet_tests PRIVATE gannet_static gannet_third_party GTest::gmock_main)
# It looks for plug-ins beside itself.
set_target_properties(gannet_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_test(NAME gannet_tests COMMAND gannet_tests --gtest_brief=1)

add_executable(run_raw arm/run_raw.cpp)
target_link_libraries(run_raw PRIVATE gannet)

add_subdirectory(fuzz)
