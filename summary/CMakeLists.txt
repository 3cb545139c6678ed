# Reads summary.json, for `diff` and for the merge of ranks. It knows nothing else of npupipe.
add_library(npupipe_summary STATIC file.cpp)
target_include_directories(npupipe_summary PUBLIC include)
target_link_libraries(npupipe_summary PUBLIC Boost::json PRIVATE fmt::fmt npupipe_text)
