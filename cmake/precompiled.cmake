# Precompiled headers of libraries that nearly every file includes. They halve the time of a clean build.

# A precompiled header is shared only by files with the same flags, and CMake gives programs -fPIE instead.
add_compile_options(-fPIC "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
add_custom_target(npupipe_precompiled)

# Adds the target npupipe_pch_<name>, for target_precompile_headers(... REUSE_FROM ...): the standard library and HEADERS.
function(npupipe_add_precompiled name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "HEADERS;LIBRARIES;OPTIONS")
    set(target npupipe_pch_${name})
    file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <chrono> <deque> <filesystem> <fstream> <functional>
        <map> <memory> <mutex> <optional> <set> <span> <string> <unordered_map> <vector> ${given_HEADERS})
    target_link_libraries(${target} PRIVATE ${given_LIBRARIES})
    target_compile_options(${target} PRIVATE ${given_OPTIONS})
    add_dependencies(npupipe_precompiled ${target})
endfunction()

npupipe_add_precompiled(standard)
set(engine_headers <fmt/format.h> <boost/unordered/unordered_flat_map.hpp>)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
    list(APPEND engine_headers <fmt/ranges.h>) # fmt::join has moved there
endif()
npupipe_add_precompiled(engine HEADERS ${engine_headers} LIBRARIES fmt::fmt Boost::headers)
