# The shared library that services and the command line link. It finds the bundled sinks in npupipe/ beside itself.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(npupipe SHARED ${sources})
add_library(npupipe::npupipe ALIAS npupipe)
set_target_properties(npupipe PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(npupipe PRIVATE .)
target_compile_definitions(npupipe PRIVATE NPUPIPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(npupipe PUBLIC npupipe_headers PRIVATE npupipe_actors Boost::json LibArchive::LibArchive Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(npupipe REUSE_FROM npupipe_pch_engine)
npupipe_compile_by_folder(npupipe)
add_dependencies(npupipe npupipe_plugins npupipe_collector)
target_link_options(npupipe PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The core defines public functions that nothing in the library calls.
set_property(TARGET npupipe PROPERTY LINK_LIBRARY_OVERRIDE_npupipe_core WHOLE_ARCHIVE)
# A thread that has recorded scopes calls into the library as it ends, which may be after a dlclose.
target_link_options(npupipe PRIVATE LINKER:-z,nodelete)
