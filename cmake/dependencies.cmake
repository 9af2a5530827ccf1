# The engine needs only the headers of its libraries, so a cross build can use the host's packages.
find_package(Threads REQUIRED)
find_program(FLATC flatc REQUIRED)

add_library(gannet_third_party INTERFACE)
foreach(header fmt/format.h fp16.h flatbuffers/flatbuffers.h hwy/highway.h protozero/pbf_reader.hpp xxhash.h)
  string(MAKE_C_IDENTIFIER "GANNET_DIR_OF_${header}" directory)
  find_path(${directory} ${header} NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  target_include_directories(gannet_third_party SYSTEM INTERFACE ${${directory}})
endforeach()

# Linking fmt halves the build time. A cross build has none to link.
if(CMAKE_CROSSCOMPILING)
  target_compile_definitions(gannet_third_party INTERFACE FMT_HEADER_ONLY)
else()
  find_package(fmt REQUIRED)
  target_link_libraries(gannet_third_party INTERFACE fmt::fmt)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  find_package(OpenCL 1.2 QUIET)
  find_file(GANNET_OPENCL_BINDINGS CL/opencl.hpp)
endif()
