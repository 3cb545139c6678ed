# Simulated vendor libraries, and an application that launches the simulator's tasks through them.
add_library(sim_hal SHARED hal.cpp)
add_library(sim_profapi SHARED profapi.cpp)
add_library(sim_contexts SHARED contexts.cpp)
set_target_properties(sim_hal PROPERTIES OUTPUT_NAME ascend_hal)
set_target_properties(sim_profapi PROPERTIES OUTPUT_NAME profapi)
set_target_properties(sim_contexts PROPERTIES OUTPUT_NAME runtime)
set_target_properties(sim_hal sim_profapi sim_contexts PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/driver)
target_link_libraries(sim_contexts PRIVATE npupipe_headers)
target_link_libraries(sim_hal PRIVATE npupipe_sim)
target_link_libraries(sim_profapi PRIVATE npupipe_sim)

add_library(sim_runtime STATIC runtime.cpp)
target_link_libraries(sim_runtime PUBLIC sim_hal sim_profapi sim_contexts npupipe_sim)

add_executable(sim_app app.cpp)
target_link_libraries(sim_app PRIVATE sim_runtime)
set_target_properties(sim_app PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests BUILD_RPATH_USE_ORIGIN ON)
