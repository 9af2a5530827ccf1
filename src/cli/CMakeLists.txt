find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(decoders REQUIRED IMPORTED_TARGET stb libexif libzip)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gannet_cli ${sources} $<TARGET_OBJECTS:gannet_core>)
target_link_libraries(gannet_cli PRIVATE gannet gannet_third_party CLI11::CLI11 nlohmann_json::nlohmann_json
                      PkgConfig::decoders)
target_include_directories(gannet_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(gannet_cli PROPERTIES OUTPUT_NAME gannet INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS gannet_cli)
