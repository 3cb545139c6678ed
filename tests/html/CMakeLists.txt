# The data that the sink writes. `make test-browser` runs the tests of its page, in browser/.
npupipe_tests(html_tests sink npupipe_core Boost::json ${CMAKE_DL_LIBS})
target_compile_definitions(html_tests PRIVATE
    NPUPIPE_BUNDLED_DIR="$<TARGET_FILE_DIR:npupipe_sink_html>" NPUPIPE_FIXTURE_DIR="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(html_tests npupipe_sink_html)
