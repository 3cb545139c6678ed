cmake_minimum_required(VERSION 3.25)
project(npupipe VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A streaming pipeline for Ascend NPU profiles")

option(NPUPIPE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(NPUPIPE_WERROR "Treat warnings as errors" OFF)
option(NPUPIPE_FUZZ "Build the libFuzzer programs; needs Clang" OFF)
set(NPUPIPE_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(core)
add_subdirectory(actors)
add_subdirectory(plugins)
add_subdirectory(embed)
add_subdirectory(cli)

if(NPUPIPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
