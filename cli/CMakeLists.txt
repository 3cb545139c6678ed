# The command line. It sees only the public headers, so a service can do whatever it does.
find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(npupipe_cli ${sources})
add_executable(npupipe::cli ALIAS npupipe_cli)
set_target_properties(npupipe_cli PROPERTIES
    OUTPUT_NAME npupipe
    EXPORT_NAME cli
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    BUILD_RPATH_USE_ORIGIN ON)
target_include_directories(npupipe_cli PRIVATE .)
target_link_libraries(npupipe_cli PRIVATE npupipe::npupipe npupipe_support CLI11::CLI11 fmt::fmt Threads::Threads)
target_precompile_headers(npupipe_cli REUSE_FROM npupipe_pch_engine)
npupipe_compile_by_folder(npupipe_cli)
