find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE arrays.cpp bindings.cpp custom.cpp model_info.cpp network.cpp runner.cpp)
target_link_libraries(_native PRIVATE gannet)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/lib)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
if(SKBUILD)
  install(TARGETS _native LIBRARY DESTINATION gannet COMPONENT runtime)
endif()

# Makes the build folder's python/ importable as it is.
set(package ${PROJECT_BINARY_DIR}/python/gannet)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gannet gannet/*.py)
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)
file(CREATE_LINK ../../lib ${package}/lib SYMBOLIC)
foreach(source ${sources})
  configure_file(gannet/${source} ${package}/${source} COPYONLY)
endforeach()
