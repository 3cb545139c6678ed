# The plugins that the tests load are *.c and *.cc, which keeps them out of the test program.
npupipe_tests(plugin_tests . npupipe_analysis Boost::json ${CMAKE_DL_LIBS})
target_compile_definitions(plugin_tests PRIVATE
    NPUPIPE_BUNDLED_DIR="$<TARGET_FILE_DIR:npupipe_sink_csv>" NPUPIPE_FIXTURE_DIR="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(plugin_tests npupipe_plugins)

function(npupipe_fixture name source)
    add_library(fixture_${name} MODULE ${source})
    target_link_libraries(fixture_${name} PRIVATE ${ARGN})
    set_target_properties(fixture_${name} PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(plugin_tests fixture_${name})
endfunction()

npupipe_fixture(slow_tasks ${PROJECT_SOURCE_DIR}/docs/examples/sink/slow_tasks.cpp npupipe::sink)
npupipe_fixture(task_lines ${PROJECT_SOURCE_DIR}/docs/examples/jobs/task_lines.cpp npupipe::sink)
npupipe_fixture(throwing fixtures/throwing.cc npupipe_headers)

# frozen/npupipe/plugin.h is the header of the first release. Until that release, copy the current one over it when it
# changes; from then on, never touch this folder. A plugin built from it must load in every later release.
npupipe_fixture(frozen frozen/counter.c)
target_include_directories(fixture_frozen PRIVATE frozen)
target_compile_options(fixture_frozen PRIVATE -std=c99 -Wpedantic)
add_test(NAME Abi.KeepsAllThatTheFrozenHeaderDeclares
    COMMAND ${CMAKE_COMMAND} -DFROZEN=${CMAKE_CURRENT_SOURCE_DIR}/frozen/npupipe/plugin.h
        -DCURRENT=${PROJECT_SOURCE_DIR}/core/include/npupipe/plugin.h -P ${CMAKE_CURRENT_SOURCE_DIR}/frozen_header.cmake)

foreach(defect IN ITEMS later_abi no_entry null_entry missing_symbol missing_library same_name no_sinks)
    npupipe_fixture(${defect} fixtures/defective.c npupipe_headers)
    string(TOUPPER ${defect} macro)
    target_compile_definitions(fixture_${defect} PRIVATE ${macro})
endforeach()

# Without a run path, the loader cannot find this library.
add_library(npupipe_absent SHARED fixtures/absent.c)
set_target_properties(npupipe_absent PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/absent)
target_link_libraries(fixture_missing_library PRIVATE npupipe_absent)
set_target_properties(fixture_missing_library PROPERTIES SKIP_BUILD_RPATH ON)
