# Lists the files of analyses/ for host/registry.cpp, so that a new analysis needs no edit anywhere else.
file(GLOB analyses CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/analyses/*.cpp)
list(TRANSFORM analyses REPLACE "^.*/([^/]*)\\.cpp$" "NPUPIPE_ANALYSIS(\\1)")
list(JOIN analyses "\n" analyses)
file(CONFIGURE OUTPUT generated/analyses.inc CONTENT "${analyses}\n")
target_include_directories(npupipe_analysis PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
