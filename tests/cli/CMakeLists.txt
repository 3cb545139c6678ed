# These run the real program.
add_library(gate_sink MODULE gate_sink.cpp)
target_link_libraries(gate_sink PRIVATE npupipe_headers)
set_target_properties(gate_sink PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(kill_at MODULE kill_at.cpp)
target_link_libraries(kill_at PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(kill_at PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

npupipe_tests(cli_tests commands Boost::json LibArchive::LibArchive)
add_dependencies(cli_tests npupipe_cli gate_sink kill_at)
target_include_directories(cli_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(cli_tests PRIVATE
    NPUPIPE_PROGRAM="$<TARGET_FILE:npupipe_cli>"
    NPUPIPE_LIBRARY="$<TARGET_SONAME_FILE:npupipe>"
    NPUPIPE_NM="${CMAKE_NM}"
    NPUPIPE_GATE_SINK="$<TARGET_FILE:gate_sink>"
    NPUPIPE_KILL_AT="$<TARGET_FILE:kill_at>"
    NPUPIPE_VERSION="${PROJECT_VERSION}")
