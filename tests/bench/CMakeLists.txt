add_executable(export_bench EXCLUDE_FROM_ALL export_bench.cpp)
add_dependencies(export_bench npupipe_cli)
target_include_directories(export_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(export_bench PRIVATE
    NPUPIPE_PROGRAM="$<TARGET_FILE:npupipe_cli>" NPUPIPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(export_bench PRIVATE fmt::fmt)

add_executable(cores_bench EXCLUDE_FROM_ALL cores_bench.cpp)
target_include_directories(cores_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cores_bench PRIVATE npupipe_actors npupipe::npupipe)

add_executable(live_bench EXCLUDE_FROM_ALL live_bench.cpp)
target_link_libraries(live_bench PRIVATE npupipe::npupipe sim_runtime npupipe::collector)
add_dependencies(live_bench npupipe_cli sim_app)
target_compile_definitions(live_bench PRIVATE
    NPUPIPE_PROGRAM="$<TARGET_FILE:npupipe_cli>" NPUPIPE_SIM_APP="$<TARGET_FILE:sim_app>")

add_subdirectory(scopes)
