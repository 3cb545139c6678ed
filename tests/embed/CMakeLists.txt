# These link the shared library, and see only its public headers. embed_tests holds all that is concurrent.
npupipe_tests(api_tests api npupipe::npupipe)
npupipe_tests(embed_tests threads npupipe::npupipe Boost::headers Threads::Threads)
foreach(program api_tests embed_tests)
    target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
endforeach()
