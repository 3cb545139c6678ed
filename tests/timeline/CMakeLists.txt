find_program(NPUPIPE_PROTOC protoc REQUIRED)

npupipe_tests(timeline_tests . npupipe_core npupipe_timeline Boost::json ${NPUPIPE_LIBDEFLATE} ${CMAKE_DL_LIBS})
add_dependencies(timeline_tests npupipe_cli npupipe_plugins)
target_include_directories(timeline_tests SYSTEM PRIVATE ${NPUPIPE_PROTOZERO_DIR})
target_compile_definitions(timeline_tests PRIVATE
    NPUPIPE_PROGRAM="$<TARGET_FILE:npupipe_cli>"
    NPUPIPE_PROTOC="${NPUPIPE_PROTOC}"
    NPUPIPE_BUNDLED_DIR="$<TARGET_FILE_DIR:npupipe_sink_perfetto>"
    NPUPIPE_FIXTURE_DIR="")
