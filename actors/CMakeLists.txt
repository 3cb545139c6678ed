# One target for each layer. A layer has only its own folder, and those of the layers that it links, on its include
# path, so a wrong include fails to build.
function(npupipe_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "ROOT" "SOURCES;EXCEPT")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${given_SOURCES})
    foreach(folder IN LISTS given_EXCEPT)
        list(FILTER sources EXCLUDE REGEX "/${folder}/[^/]*$")
    endforeach()
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/${given_ROOT})
    target_precompile_headers(${name} REUSE_FROM npupipe_pch_engine)
    npupipe_compile_by_folder(${name})
endfunction()

# The part of ascend/ that cannot reach the engine: byte layouts, and the interfaces of a profiled process.
npupipe_layer(npupipe_wire ROOT ascend SOURCES ascend/wire/*.cpp ascend/process/*.cpp)
target_link_libraries(npupipe_wire PUBLIC fmt::fmt ${CMAKE_DL_LIBS})

npupipe_layer(npupipe_ascend ROOT ascend SOURCES ascend/*.cpp EXCEPT wire process)
target_link_libraries(npupipe_ascend PUBLIC npupipe_core npupipe_wire PRIVATE Boost::json)

npupipe_layer(npupipe_analysis ROOT analysis SOURCES analysis/*.cpp)
target_link_libraries(npupipe_analysis PUBLIC npupipe_core Boost::json)
include(analysis/analyses.cmake)

npupipe_layer(npupipe_imports ROOT imports SOURCES imports/*.cpp)
target_link_libraries(npupipe_imports PUBLIC npupipe_core
    PRIVATE Boost::json LibArchive::LibArchive simdjson::simdjson SQLite::SQLite3)

npupipe_layer(npupipe_sim ROOT . SOURCES sim/*.cpp EXCEPT driver)
target_link_libraries(npupipe_sim PUBLIC npupipe_wire npupipe_headers npupipe_support Boost::headers Threads::Threads)

# The components of a pipeline.
npupipe_layer(npupipe_actors ROOT . SOURCES builtin.cpp sources/*.cpp transforms/*.cpp)
target_link_libraries(npupipe_actors PUBLIC npupipe_ascend npupipe_analysis npupipe_imports npupipe_sim)
# Their options are constants with such names as `path`.
file(GLOB components sources/*.cpp transforms/*.cpp)
set_source_files_properties(${components} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
