# The command line. It sees only the public headers, so a service can do whatever it does.
find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(npupipe_cli ${sources})
add_executable(npupipe::cli ALIAS npupipe_cli)
set_target_properties(npupipe_cli PROPERTIES
    OUTPUT_NAME npupipe
    EXPORT_NAME cli
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    BUILD_RPATH_USE_ORIGIN ON)
target_link_libraries(npupipe_cli PRIVATE npupipe::npupipe CLI11::CLI11 fmt::fmt)
