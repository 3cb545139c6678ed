# The public headers: all that a plugin or an embedding program sees.
add_library(npupipe_headers INTERFACE)
add_library(npupipe::sink ALIAS npupipe_headers)
set_target_properties(npupipe_headers PROPERTIES EXPORT_NAME sink)
target_include_directories(npupipe_headers INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(npupipe_headers INTERFACE cxx_std_20)

# Helpers that know only the public headers, so that every layer may use them, the plugins too. They see a folder that
# holds only a link to support/, and so nothing else of core/.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(npupipe_support STATIC ${support})
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/shared)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/support ${CMAKE_CURRENT_BINARY_DIR}/shared/support SYMBOLIC)
target_include_directories(npupipe_support PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/shared)
target_link_libraries(npupipe_support PUBLIC npupipe_headers PRIVATE fmt::fmt)
npupipe_compile_by_folder(npupipe_support)

# The engine. It cannot include anything from actors/, so it knows no vendor byte.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${support})
add_library(npupipe_core STATIC ${sources})
target_include_directories(npupipe_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(npupipe_core SYSTEM PRIVATE ${NPUPIPE_CONCURRENTQUEUE_DIR})
target_compile_definitions(npupipe_core PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(npupipe_core
    PUBLIC npupipe_headers npupipe_support Boost::headers fmt::fmt
    PRIVATE Boost::json yaml-cpp Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(npupipe_core REUSE_FROM npupipe_pch_engine)
npupipe_compile_by_folder(npupipe_core)
