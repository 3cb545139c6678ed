# `bench` prints the table's header. The other two need a process of their own, and add rows.
function(npupipe_benchmark name sources)
    add_executable(${name} EXCLUDE_FROM_ALL ${sources})
    add_dependencies(${name} npupipe_cli npupipe_plugins)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_definitions(${name} PRIVATE
        NPUPIPE_PROGRAM="$<TARGET_FILE:npupipe_cli>"
        NPUPIPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
        NPUPIPE_BUNDLED_DIR="$<TARGET_FILE_DIR:npupipe_sink_csv>"
        NPUPIPE_SIM_APP="$<TARGET_FILE:sim_app>")
    target_link_libraries(${name} PRIVATE fmt::fmt ${ARGN})
endfunction()

find_package(benchmark REQUIRED)
file(GLOB sections CONFIGURE_DEPENDS *.cpp)
npupipe_benchmark(bench "${sections}" npupipe_actors Boost::json)
npupipe_benchmark(live_bench live/live_bench.cpp npupipe::npupipe sim_runtime npupipe::collector)
add_dependencies(live_bench sim_app)
npupipe_benchmark(scope_bench scopes/scope_bench.cpp npupipe::npupipe benchmark::benchmark)
