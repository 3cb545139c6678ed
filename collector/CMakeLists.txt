# The library that goes into the profiled process. It brings nothing but libc along, so that it cannot displace the
# application's own C++ library. For that it compiles the two files of ascend/process/ that it needs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(ascend ${PROJECT_SOURCE_DIR}/actors/ascend)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(npupipe_collector SHARED ${sources} ${ascend}/process/local_socket.cpp ${ascend}/process/vendor_library.cpp)
add_library(npupipe::collector ALIAS npupipe_collector)
set_target_properties(npupipe_collector PROPERTIES EXPORT_NAME collector LINK_DEPENDS ${exports})
target_include_directories(npupipe_collector PRIVATE ${ascend})
npupipe_compile_by_folder(npupipe_collector)
target_link_libraries(npupipe_collector PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# A callback can still be running after its slot was cleared, so the library is never unloaded.
target_link_options(npupipe_collector PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
# An application calls nothing in it.
target_link_options(npupipe_collector INTERFACE LINKER:--no-as-needed)

if(NOT NPUPIPE_SANITIZE STREQUAL thread)
    # It is preloaded into programs that have no sanitizer's runtime, too.
    target_compile_options(npupipe_collector PRIVATE -fno-sanitize=all)
    target_link_options(npupipe_collector PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc)
endif()
