# What a wheel holds besides the Python modules. Inside the package it is laid out like a prefix.

get_target_property(plugins npupipe_plugins MANUALLY_ADDED_DEPENDENCIES)
set(libraries npupipe npupipe_collector npupipe_capsule)

# A wheel cannot hold links, so the library has only its plain name.
set_property(TARGET npupipe PROPERTY VERSION)
set_property(TARGET npupipe PROPERTY SOVERSION)

set_property(TARGET npupipe PROPERTY INSTALL_RPATH $ORIGIN/npupipe/third-party)
set_property(TARGET ${plugins} PROPERTY INSTALL_RPATH $ORIGIN/third-party)
set_property(TARGET npupipe_cli PROPERTY INSTALL_RPATH $ORIGIN/../lib $ORIGIN/../lib/npupipe/third-party)
# The old kind of run path also serves the bundled libraries, and LD_LIBRARY_PATH cannot override it.
set_property(TARGET npupipe npupipe_cli ${plugins} APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
# bundle.py finds the libraries by the link paths, and then removes those.
set_target_properties(npupipe npupipe_cli ${plugins} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS npupipe_cli DESTINATION npupipe/bin)
install(TARGETS ${libraries} DESTINATION npupipe/lib)
install(TARGETS ${plugins} DESTINATION npupipe/lib/npupipe)
install(DIRECTORY core/include/ DESTINATION npupipe/include)
install(DIRECTORY configs DESTINATION npupipe/share/npupipe)
install(FILES python/npupipe-torch.pth DESTINATION .)

# One file of each library whose code is compiled in. It needs a notice too.
find_package(CLI11 REQUIRED)
get_target_property(cli11_folder CLI11::CLI11 INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(boost_folder Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
set(compiled_in ${cli11_folder}/CLI/CLI.hpp ${boost_folder}/boost/version.hpp
    ${NPUPIPE_CONCURRENTQUEUE_DIR}/concurrentqueue/concurrentqueue.h ${NPUPIPE_PROTOZERO_DIR}/protozero/pbf_writer.hpp)

# The static libarchive brings in only the formats that npupipe reads. That leaves out libxml2, and with it ICU.
if(LibArchive_LIBRARY MATCHES "\\.a$")
    list(APPEND compiled_in ${LibArchive_LIBRARY})
    foreach(name libz.so.1 libbz2.so.1.0 liblzma.so.5 libzstd.so.1 libcrypto.so.3)
        find_library(NPUPIPE_${name} ${name} REQUIRED)
        set_property(TARGET LibArchive::LibArchive APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${NPUPIPE_${name}})
    endforeach()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
install(CODE "
    set(search [[$<TARGET_FILE_DIR:fmt::fmt>;${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}]])
    set(compiled_in [[${compiled_in}]])
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND [[${Python_EXECUTABLE}]] -B [[${CMAKE_CURRENT_LIST_DIR}/bundle.py]]
        \"\${CMAKE_INSTALL_PREFIX}/npupipe\" --notices [[${SKBUILD_METADATA_DIR}/licenses/third-party.txt]]
        --strip [[${CMAKE_STRIP}]] --search \${search} --compiled-in \${compiled_in})")
