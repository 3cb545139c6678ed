# For find_package(npupipe). The public headers need no other package.
include("${CMAKE_CURRENT_LIST_DIR}/npupipe-targets.cmake")
