# A libFuzzer program for each *_fuzzer.cpp. Every build knows how to compile them, for the linter; only one with
# NPUPIPE_FUZZ links them.
set(FUZZ_SECONDS 15 CACHE STRING "How long each fuzzer runs")

add_library(edited_capture OBJECT EXCLUDE_FROM_ALL edited_capture.cpp)
target_link_libraries(edited_capture PUBLIC npupipe_actors)
target_include_directories(edited_capture PUBLIC ${PROJECT_SOURCE_DIR}/tests)
add_custom_target(fuzz)
if(NPUPIPE_FUZZ)
    foreach(library npupipe_pch_engine npupipe_core npupipe_wire npupipe_sim npupipe_ascend npupipe_analysis npupipe_imports
            npupipe_actors npupipe npupipe_cli)
        target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
    endforeach()
endif()

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${fuzzers})
    cmake_path(GET source STEM name)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE edited_capture SQLite::SQLite3)
    if(NOT NPUPIPE_FUZZ)
        continue()
    endif()
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzz ${name})
    # The corpus grows from run to run. The example files are where the pipeline fuzzer starts.
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
    add_test(NAME ${name} COMMAND ${name} -seed=1 -max_total_time=${FUZZ_SECONDS} -timeout=20 -max_len=2048
        corpus/${name} $<$<STREQUAL:${name},pipeline_fuzzer>:${PROJECT_SOURCE_DIR}/configs> COMMAND_EXPAND_LISTS)
    set_tests_properties(${name} PROPERTIES LABELS fuzz TIMEOUT 86400)
endforeach()
