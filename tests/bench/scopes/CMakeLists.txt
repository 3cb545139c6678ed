find_package(benchmark REQUIRED)

add_executable(scope_bench EXCLUDE_FROM_ALL scope_bench.cpp)
target_link_libraries(scope_bench PRIVATE npupipe::npupipe benchmark::benchmark fmt::fmt)
