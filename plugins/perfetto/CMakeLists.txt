# Debian 12 ships no CMake package for either.
find_path(NPUPIPE_PROTOZERO_DIR protozero/pbf_writer.hpp REQUIRED)
find_library(NPUPIPE_LIBDEFLATE deflate REQUIRED)

npupipe_bundled_sink(npupipe_timeline ${NPUPIPE_LIBDEFLATE})
target_include_directories(npupipe_sink_perfetto SYSTEM PRIVATE ${NPUPIPE_PROTOZERO_DIR})
