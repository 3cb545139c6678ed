# What the `perfetto` and `chrome` sinks share: which slice goes on which track. It knows no file format.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(npupipe_timeline STATIC ${sources})
target_link_libraries(npupipe_timeline PUBLIC npupipe_output Boost::headers)
npupipe_compile_by_folder(npupipe_timeline)
