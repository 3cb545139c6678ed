# The bundled sinks. Each is a plugin like anyone else's: it sees the public headers and nothing more of npupipe.

add_custom_target(npupipe_plugins)

# Builds the calling folder into lib/npupipe/<folder>.so, as the target npupipe_sink_<folder>. It takes libraries to link.
function(npupipe_bundled_sink)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
    set(target npupipe_sink_${name})
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_library(${target} MODULE ${sources})
    target_link_libraries(${target} PRIVATE npupipe_output ${ARGN})
    target_precompile_headers(${target} REUSE_FROM npupipe_pch_standard)
    npupipe_compile_by_folder(${target})
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    set_target_properties(${target} PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/npupipe LINK_DEPENDS ${exports})
    add_dependencies(npupipe_plugins ${target})
endfunction()

npupipe_add_subfolders()
