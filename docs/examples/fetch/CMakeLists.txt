cmake_minimum_required(VERSION 3.25)
project(fetch CXX)

include(FetchContent)
FetchContent_Declare(npupipe GIT_REPOSITORY "${NPUPIPE_URL}" GIT_TAG main OVERRIDE_FIND_PACKAGE)

add_subdirectory(../embed embed)  # its find_package(npupipe) now clones and builds npupipe
