# These link the shared library, and see only its public headers. embed_tests holds all that is concurrent.
npupipe_tests(api_tests basics npupipe::npupipe)
# It checks what the main header includes.
set_source_files_properties(basics/api_test.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
npupipe_tests(embed_tests threads npupipe::npupipe Boost::headers Threads::Threads ascendcl)

add_library(ascendcl SHARED fixtures/ascendcl.cpp)
target_link_libraries(ascendcl PRIVATE npupipe_sim)
set_target_properties(ascendcl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(embed_tests PRIVATE NPUPIPE_ASCENDCL="$<TARGET_FILE:ascendcl>")

add_dependencies(api_tests fixture_frozen fixture_slow_tasks fixture_task_lines)
target_compile_definitions(api_tests PRIVATE
    NPUPIPE_FROZEN="$<TARGET_FILE:fixture_frozen>" NPUPIPE_SLOW_TASKS="$<TARGET_FILE:fixture_slow_tasks>"
    NPUPIPE_TASK_LINES="$<TARGET_FILE:fixture_task_lines>")

add_executable(scopes_example ${PROJECT_SOURCE_DIR}/docs/examples/scopes/steps.cpp)
target_link_libraries(scopes_example PRIVATE npupipe::npupipe)
add_test(NAME Docs.TheScopesExampleCountsItsLaunches COMMAND scopes_example ${PROJECT_SOURCE_DIR}/configs/scopes.yaml)
set_tests_properties(Docs.TheScopesExampleCountsItsLaunches PROPERTIES
    PASS_REGULAR_EXPRESSION " 20  \\[KernelLaunch\\].*Nothing was lost")
