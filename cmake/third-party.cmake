# Runs while installing. Copies the shared libraries that the given files need, but for the system's C and C++
# libraries, into a folder of the prefix, each with Debian's statement of its licence.
cmake_policy(VERSION 3.25)
function(install_third_party folder)
    file(GET_RUNTIME_DEPENDENCIES MODULES ${ARGN} RESOLVED_DEPENDENCIES_VAR libraries
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|npupipe)\\.so")
    foreach(library IN LISTS libraries)
        get_filename_component(name "${library}" NAME)
        file(REAL_PATH "${library}" real)
        file(INSTALL "${real}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}" RENAME "${name}")

        # dpkg knows some libraries by /lib and others by /usr/lib.
        string(REGEX REPLACE "^/usr" "" tail "${real}")
        execute_process(COMMAND dpkg-query --search "*${tail}" OUTPUT_VARIABLE owner ERROR_QUIET)
        string(REGEX MATCH "^[^:]+" package "${owner}")
        if(package AND EXISTS "/usr/share/doc/${package}/copyright")
            file(REAL_PATH "/usr/share/doc/${package}/copyright" licence)
            file(INSTALL "${licence}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}" RENAME "${name}.copyright")
        else()
            message(WARNING "Found no licence for ${real}. Add it to ${folder} before you pass the package on.")
        endif()
    endforeach()
endfunction()
