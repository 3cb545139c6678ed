# Compares `analyse` with torch_npu's own output. Each test skips without its data, or without torch_npu's parser.
find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND OR CMAKE_CROSSCOMPILING)
    return()
endif()
foreach(test RealRun RealCapturesByTheParser SimulatedJobsByTheParser)
    add_test(NAME Analyse.${test}
        COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_agreement.py $<TARGET_FILE:npupipe_cli> ${test})
    set_tests_properties(Analyse.${test} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=" TIMEOUT 1200)
endforeach()
add_test(NAME Analyse.SamplingByTheExporter
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_sampling.py $<TARGET_FILE:npupipe_cli>)
set_tests_properties(Analyse.SamplingByTheExporter PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=" TIMEOUT 1200)
