file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(neuralnetworks SHARED ${sources})
target_include_directories(neuralnetworks PRIVATE ${PROJECT_SOURCE_DIR}/src
                           PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(neuralnetworks PRIVATE gannet_static gannet_third_party)
target_link_options(neuralnetworks PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-Bsymbolic-functions)
set_target_properties(neuralnetworks PROPERTIES CXX_VISIBILITY_PRESET default)
gannet_install(neuralnetworks)
