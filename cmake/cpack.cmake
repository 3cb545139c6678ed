# Two packages of one build: a .deb that depends on Debian's libraries, and a tarball that carries copies of them.

list(TRANSFORM plugins REPLACE ".+" "\"$<TARGET_FILE:\\0>\"" OUTPUT_VARIABLE plugin_files)
list(JOIN plugin_files " " plugin_files)
install(CODE "
    include(\"${CMAKE_CURRENT_LIST_DIR}/third-party.cmake\")
    install_third_party(\"${plugin_dir}/third-party\" \"$<TARGET_FILE:npupipe>\" ${plugin_files})"
    COMPONENT third_party EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME npupipe-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The npupipe maintainers" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION "Turns the raw profiling records of Ascend NPUs into named, timed device tasks.
Holds the program, the library, its headers and the bundled sinks.")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/cpack-generator.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)

include(CPack)
