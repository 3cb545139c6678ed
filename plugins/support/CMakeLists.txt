# What all sinks share: files that never look finished too early, and writers of numbers and text.
file(GLOB output CONFIGURE_DEPENDS output/*.cpp)
add_library(npupipe_output STATIC ${output})
target_include_directories(npupipe_output PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(npupipe_output PUBLIC npupipe_headers npupipe_support)
target_precompile_headers(npupipe_output REUSE_FROM npupipe_pch_standard)
npupipe_compile_by_folder(npupipe_output)

# What the `perfetto` and `chrome` sinks share: which slice goes on which track. It knows no file format.
file(GLOB timeline CONFIGURE_DEPENDS timeline/*.cpp)
add_library(npupipe_timeline STATIC ${timeline})
target_link_libraries(npupipe_timeline PUBLIC npupipe_output Boost::headers)
target_precompile_headers(npupipe_timeline REUSE_FROM npupipe_pch_standard)
npupipe_compile_by_folder(npupipe_timeline)

# What the `sqlite` and `torch_db` sinks share: the tables of msprof's database.
file(GLOB database CONFIGURE_DEPENDS sqlite/*.cpp)
add_library(npupipe_database STATIC ${database})
target_link_libraries(npupipe_database PUBLIC npupipe_output Boost::headers PRIVATE SQLite::SQLite3)
target_precompile_headers(npupipe_database REUSE_FROM npupipe_pch_standard)
npupipe_compile_by_folder(npupipe_database)
