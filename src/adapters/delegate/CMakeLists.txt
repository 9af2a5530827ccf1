file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gannet_delegate SHARED ${sources})
target_link_libraries(gannet_delegate PRIVATE gannet_static gannet_formats)
target_link_options(gannet_delegate PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-Bsymbolic-functions)
set_target_properties(gannet_delegate PROPERTIES CXX_VISIBILITY_PRESET default)
gannet_install(gannet_delegate)
