# The vendor's byte layouts, and the simulator that writes them. Neither can reach the engine.
file(GLOB wire CONFIGURE_DEPENDS wire/*.cpp)
add_library(npupipe_wire STATIC ${wire})
target_include_directories(npupipe_wire PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(npupipe_wire PUBLIC fmt::fmt ${CMAKE_DL_LIBS})

file(GLOB_RECURSE sim CONFIGURE_DEPENDS sim/*.cpp)
add_library(npupipe_sim STATIC ${sim})
target_link_libraries(npupipe_sim PUBLIC npupipe_wire npupipe_headers Boost::headers Threads::Threads)

# The sources, transforms and analyses.
file(GLOB_RECURSE actors CONFIGURE_DEPENDS builtin.cpp capture/*.cpp cores/*.cpp decode/*.cpp live/*.cpp
    ranks/*.cpp scopes/*.cpp sources/*.cpp torch/*.cpp transforms/*.cpp analyses/*.cpp)
add_library(npupipe_actors STATIC ${actors})
target_link_libraries(npupipe_actors PUBLIC npupipe_core npupipe_intervals npupipe_text npupipe_wire npupipe_sim
    PRIVATE npupipe_summary Boost::json)

foreach(library npupipe_wire npupipe_sim npupipe_actors)
    target_precompile_headers(${library} REUSE_FROM npupipe_pch_engine)
endforeach()
npupipe_compile_by_folder(npupipe_wire npupipe_sim npupipe_actors)
# Each of these is a component, whose options are constants with such names as `path`.
file(GLOB components sources/*.cpp transforms/*.cpp)
set_source_files_properties(${components} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
