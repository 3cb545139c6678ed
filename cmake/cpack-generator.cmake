# CPack reads this once for each kind of package.
if(CPACK_GENERATOR STREQUAL TGZ)
    list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_dir)
    list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${build_dir}" npupipe third_party /)
endif()
