find_package(GTest REQUIRED)
include(GoogleTest)

# A test that starts a cross-built program puts this command in front of it.
if(CMAKE_CROSSCOMPILING_EMULATOR)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "\", \"" emulator)
    add_compile_definitions("NPUPIPE_EMULATOR=\"${emulator}\"")
endif()

foreach(level O0 O1)
    npupipe_add_precompiled(tests_${level} HEADERS <fmt/format.h> <gmock/gmock.h> LIBRARIES GTest::gmock fmt::fmt OPTIONS -${level})
endforeach()

add_library(tsan_suppressions OBJECT support/tsan_suppressions.cpp)

# One test program for each part of the tree, made of every source in the folders that mirror it.
function(npupipe_tests name folders)
    list(TRANSFORM folders APPEND /*.cpp)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders})
    add_executable(${name} ${sources})
    npupipe_compile_by_folder(${name})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_definitions(${name} PRIVATE NPUPIPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${name} PRIVATE tsan_suppressions GTest::gmock GTest::gtest_main fmt::fmt ${ARGN})
    # Optimising a test is slow, and pays only if it reads large outputs.
    set(level O0)
    if(name MATCHES "^(pipeline|timeline)_")
        set(level O1)
    endif()
    target_compile_options(${name} PRIVATE -${level})
    target_precompile_headers(${name} REUSE_FROM npupipe_pch_tests_${level})
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endfunction()

npupipe_tests(engine_tests "core/engine;core/support" npupipe_core)
npupipe_tests(config_tests core/config npupipe_core)
npupipe_tests(sim_tests actors/sim npupipe_sim)
npupipe_tests(actor_tests "actors/analysis;actors/ascend" npupipe_actors)
target_include_directories(actor_tests PRIVATE ${PROJECT_SOURCE_DIR})
npupipe_tests(pypto_tests actors/pypto npupipe_actors)

find_library(NPUPIPE_RAPIDCHECK rapidcheck REQUIRED) # it has no CMake package
npupipe_tests(pipeline_tests actors/pipeline npupipe::npupipe npupipe_sim ${NPUPIPE_RAPIDCHECK})

npupipe_tests(import_tests imports npupipe::npupipe npupipe_imports LibArchive::LibArchive SQLite::SQLite3)

npupipe_add_subfolders()

add_test(NAME Docs.QuoteEachExampleAsItIs
    COMMAND ${CMAKE_COMMAND} -DDOCS=${PROJECT_SOURCE_DIR}/docs -P ${CMAKE_CURRENT_SOURCE_DIR}/install/quotes.cmake)
