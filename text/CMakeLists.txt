# Spells names, counts and durations for a person. It knows nothing of npupipe, so every part may use it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(npupipe_text STATIC ${sources})
target_include_directories(npupipe_text PUBLIC include)
target_link_libraries(npupipe_text PRIVATE fmt::fmt)
