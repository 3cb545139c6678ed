cmake_minimum_required(VERSION 3.25)
project(busy_time CXX)
find_package(npupipe 0.1 REQUIRED)

add_executable(busy_time busy_time.cpp)
target_link_libraries(busy_time PRIVATE npupipe::npupipe)
