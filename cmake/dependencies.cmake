# The libraries that the product links. cmake/packages.txt names their Debian packages, and environment.yml conda's.

# conda's compiler goes with conda's libraries, whichever the system has too.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
if(DEFINED ENV{CONDA_PREFIX} AND compiler_folder PATH_EQUAL "$ENV{CONDA_PREFIX}/bin")
    list(PREPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 3.35 REQUIRED)
find_package(yaml-cpp REQUIRED)

# yaml-cpp 0.8 has renamed its target.
if(NOT TARGET yaml-cpp)
    add_library(yaml-cpp ALIAS yaml-cpp::yaml-cpp)
endif()

# Boost's headers are enough: they hold the source of its JSON library. Only CMake's own module finds them alone.
if(POLICY CMP0167)
    cmake_policy(SET CMP0167 OLD)
endif()
set(Boost_NO_WARN_NEW_VERSIONS ON)
find_package(Boost 1.81 REQUIRED OPTIONAL_COMPONENTS json)
if(NOT TARGET Boost::json)
    file(CONFIGURE OUTPUT boost_json.cpp CONTENT "#include <boost/json/src.hpp>\n")
    add_library(npupipe_boost_json STATIC ${CMAKE_CURRENT_BINARY_DIR}/boost_json.cpp)
    target_link_libraries(npupipe_boost_json PUBLIC Boost::headers)
    add_library(Boost::json ALIAS npupipe_boost_json)
endif()

# Sets `variable` to an include folder for `header`, of a library that is only headers and has no CMake package. If this
# machine lacks it, it is cloned from its repository, where its headers are in `folder`.
function(npupipe_find_headers variable header repository commit folder)
    cmake_path(GET header PARENT_PATH name)
    find_path(NPUPIPE_SYSTEM_${name} ${header} CMAKE_FIND_ROOT_PATH_BOTH)
    set(source ${NPUPIPE_SYSTEM_${name}}/${name})
    if(NOT NPUPIPE_SYSTEM_${name})
        include(FetchContent)
        FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${commit} SOURCE_SUBDIR no-build)
        FetchContent_MakeAvailable(${name})
        set(source ${${name}_SOURCE_DIR}/${folder})
    endif()
    set(${variable} ${NPUPIPE_SYSTEM_${name}} PARENT_SCOPE)
    # A compiler with a C library of its own, such as conda's, must not see the rest of /usr/include.
    if(NOT NPUPIPE_SYSTEM_${name} IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
        file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/headers)
        file(CREATE_LINK ${source} ${PROJECT_BINARY_DIR}/headers/${name} SYMBOLIC)
        set(${variable} ${PROJECT_BINARY_DIR}/headers PARENT_SCOPE)
    endif()
endfunction()

npupipe_find_headers(NPUPIPE_CONCURRENTQUEUE_DIR concurrentqueue/concurrentqueue.h
    https://github.com/cameron314/concurrentqueue.git 3747268264d0fa113e981658a99ceeae4dad05b7 .) # 1.0.3
npupipe_find_headers(NPUPIPE_PROTOZERO_DIR protozero/pbf_writer.hpp
    https://github.com/mapbox/protozero.git f379578a3f7c8162aac0ac31c2696de09a5b5f93 include/protozero) # 1.7.1
