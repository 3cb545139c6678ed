# These run in real time, against the simulated driver. live_thread_tests holds all that is concurrent in one process.
if(NOT CMAKE_CROSSCOMPILING_EMULATOR) # an emulated program cannot start another
    npupipe_tests(record_tests record npupipe_wire Boost::json)
    add_dependencies(record_tests npupipe_cli sim_app)
    target_compile_definitions(record_tests PRIVATE
        NPUPIPE_PROGRAM="$<TARGET_FILE:npupipe_cli>"
        NPUPIPE_SIM_APP="$<TARGET_FILE:sim_app>"
        NPUPIPE_COLLECTOR="$<TARGET_FILE:npupipe_collector>")
endif()

npupipe_tests(live_thread_tests threads npupipe::npupipe sim_runtime npupipe::collector)
target_include_directories(live_thread_tests PRIVATE ${PROJECT_SOURCE_DIR})
