find_package(SQLite3 REQUIRED)
npupipe_tests(sqlite_tests . npupipe_core npupipe_database SQLite::SQLite3 Boost::json ${CMAKE_DL_LIBS})
add_dependencies(sqlite_tests npupipe_cli npupipe_plugins)
target_compile_definitions(sqlite_tests PRIVATE NPUPIPE_PROGRAM="$<TARGET_FILE:npupipe_cli>"
    NPUPIPE_BUNDLED_DIR="$<TARGET_FILE_DIR:npupipe_sink_sqlite>" NPUPIPE_FIXTURE_DIR="")
