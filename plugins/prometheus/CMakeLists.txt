# Debian's CMake package would also ask for the development files of curl and civetweb, which this does not need.
find_path(NPUPIPE_PROMETHEUS_DIR prometheus/exposer.h REQUIRED)
find_library(NPUPIPE_PROMETHEUS_CORE prometheus-cpp-core REQUIRED)
find_library(NPUPIPE_PROMETHEUS_PULL prometheus-cpp-pull REQUIRED)

npupipe_bundled_sink(${NPUPIPE_PROMETHEUS_PULL} ${NPUPIPE_PROMETHEUS_CORE})
target_include_directories(npupipe_sink_prometheus SYSTEM PRIVATE ${NPUPIPE_PROMETHEUS_DIR})
