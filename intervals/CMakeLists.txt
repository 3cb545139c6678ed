# The union of stretches of time. It knows nothing of npupipe, so that analyses and sinks measure busy time alike.
add_library(npupipe_intervals STATIC union.cpp)
target_include_directories(npupipe_intervals PUBLIC include)
