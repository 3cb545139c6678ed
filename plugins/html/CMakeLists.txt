npupipe_bundled_sink()

file(GLOB_RECURSE page CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page.cpp
    COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page -DOUTPUT=page.cpp
        -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS embed.cmake ${page}
    COMMENT "Embedding the report's page"
    VERBATIM)
target_sources(npupipe_sink_html PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
