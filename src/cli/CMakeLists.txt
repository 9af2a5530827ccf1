find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(decoders REQUIRED IMPORTED_TARGET stb libexif libzip sndfile)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gannet_cli ${sources} $<TARGET_OBJECTS:gannet_core>)
target_link_libraries(gannet_cli PRIVATE gannet gannet_third_party CLI11::CLI11 nlohmann_json::nlohmann_json
                      PkgConfig::decoders)
target_include_directories(gannet_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
file(RELATIVE_PATH libraries /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR})
set_target_properties(gannet_cli PROPERTIES OUTPUT_NAME gannet INSTALL_RPATH $ORIGIN/${libraries})
gannet_install(gannet_cli)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET gannet_cli POST_BUILD COMMAND gannet_cli completion bash > completion.bash)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/completion.bash RENAME gannet
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
