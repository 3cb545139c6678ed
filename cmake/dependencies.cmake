# The libraries that the product links. cmake/packages.txt names their Debian packages.

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 3.35 REQUIRED)
find_package(yaml-cpp REQUIRED)

# moodycamel's queue ships no CMake package.
find_path(NPUPIPE_CONCURRENTQUEUE_DIR concurrentqueue/concurrentqueue.h REQUIRED)
