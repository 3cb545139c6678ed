cmake_minimum_required(VERSION 3.25)
project(slow_tasks CXX)
find_package(npupipe 0.1 REQUIRED)

add_library(slow_tasks MODULE slow_tasks.cpp)
target_link_libraries(slow_tasks PRIVATE npupipe::sink)
set_target_properties(slow_tasks PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)

enable_testing()
add_executable(slow_tasks_test slow_tasks_test.cpp)
target_link_libraries(slow_tasks_test PRIVATE npupipe::npupipe)
target_compile_definitions(slow_tasks_test PRIVATE SLOW_TASKS="$<TARGET_FILE:slow_tasks>")
add_test(NAME prints_slow_tasks COMMAND slow_tasks_test)
