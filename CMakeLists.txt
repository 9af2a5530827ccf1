cmake_minimum_required(VERSION 3.25)
project(gannet VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Exact, fast inference for quantized and recurrent neural networks")

option(GANNET_BUILD_CLI "Build the gannet command" ${PROJECT_IS_TOP_LEVEL})
option(GANNET_BUILD_NNAPI "Build libneuralnetworks.so" ${PROJECT_IS_TOP_LEVEL})
option(GANNET_BUILD_DELEGATE "Build libgannet_delegate.so" ${PROJECT_IS_TOP_LEVEL})
option(GANNET_BUILD_TESTS "Build the tests, examples and benchmarks" OFF)
option(GANNET_BUILD_PYTHON "Build the Python extension" OFF)
option(GANNET_FUZZ "Link the fuzzers with libFuzzer" OFF)
option(GANNET_WARNINGS_ARE_ERRORS "Fail on a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The public headers mark what they declare as visible.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Most of a small file's build time goes to the standard headers. Names must therefore be unique in a folder.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several source files at once")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# A fused multiply-add would change the integers that float code decides.
add_compile_options(-ffp-contract=off -fno-semantic-interposition -ffunction-sections -Wall -Wextra -Wno-psabi
                    $<$<BOOL:${GANNET_WARNINGS_ARE_ERRORS}>:-Werror>
                    "$<$<CXX_COMPILER_ID:Clang>:-Wno-missing-field-initializers;-Wno-deprecated-declarations>")

add_link_options(LINKER:--gc-sections)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(CMakeDependentOption)
cmake_dependent_option(GANNET_BUILD_GPU "Build the GpuAcc plug-in" ${PROJECT_IS_TOP_LEVEL} "OpenCL_FOUND;GANNET_OPENCL_BINDINGS" OFF)
include(cmake/install.cmake)
add_subdirectory(src)
if(GANNET_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(GANNET_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
include(cmake/packages.cmake)
