# The installed prefix. Each file finds the others by relative paths, so the prefix can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(plugin_dir ${CMAKE_INSTALL_LIBDIR}/npupipe)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/npupipe)
get_target_property(plugins npupipe_plugins MANUALLY_ADDED_DEPENDENCIES)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# Only the tarball has the folder third-party/. The old kind of run path also serves the libraries that are in it.
set_property(TARGET npupipe APPEND PROPERTY INSTALL_RPATH $ORIGIN/npupipe/third-party)
set_property(TARGET ${plugins} APPEND PROPERTY INSTALL_RPATH $ORIGIN/third-party)
set(binaries npupipe ${plugins})
if(NPUPIPE_CLI)
    set_property(TARGET npupipe_cli APPEND PROPERTY INSTALL_RPATH
        $ORIGIN/lib # in the build folder
        $ORIGIN/${bin_to_lib} $ORIGIN/${bin_to_lib}/npupipe/third-party)
    list(APPEND binaries npupipe_cli)
endif()
set_property(TARGET ${binaries} APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
# To rewrite a run path later, CMake would pad it with empty entries, which make the loader search the working directory.
set_target_properties(${binaries} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME npupipe)
install(TARGETS npupipe npupipe_collector npupipe_headers EXPORT npupipe INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ${plugins} LIBRARY DESTINATION ${plugin_dir})
if(NPUPIPE_CLI)
    install(TARGETS npupipe_cli EXPORT npupipe)
    install(PROGRAMS python/npupipe/cluster.py TYPE BIN RENAME npupipe-ray)
endif()
install(DIRECTORY core/include/ TYPE INCLUDE)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/npupipe)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/npupipe REGEX "/examples/.*/(build|out)$" EXCLUDE)

install(EXPORT npupipe NAMESPACE npupipe:: FILE npupipe-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(npupipe-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/npupipe-config.cmake ${PROJECT_BINARY_DIR}/npupipe-config-version.cmake DESTINATION ${package_dir})

configure_file(cmake/npupipe.pc.in npupipe.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/npupipe.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING)
    include(cmake/cpack.cmake)
endif()
