# Language level, warnings, sanitizers and output folders, for every target of the project.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(NPUPIPE_CCACHE ccache)
if(NPUPIPE_CCACHE AND PROJECT_IS_TOP_LEVEL)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${NPUPIPE_CCACHE})
endif()

# Designated initialisers leave fields out on purpose. Without -ffp-contract=off, aarch64 would fuse
# multiplications with additions and print other last digits than x86-64.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
    -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # GCC would clear and copy each record with a string instruction, which takes longer to start than to run.
    set(strategy vector_loop:512:noalign,libcall:-1:noalign)
    add_compile_options(-mmemset-strategy=${strategy} -mmemcpy-strategy=${strategy})
endif()
if(NPUPIPE_WERROR)
    add_compile_options(-Werror)
endif()
if(NPUPIPE_SANITIZE)
    add_compile_options(-fsanitize=${NPUPIPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    # GCC warns that ThreadSanitizer cannot see fences. Only libraries have them: moodycamel's queue and Asio.
    add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
    # With its sanitizers, GCC 12 sees a null pointer where an empty string_view is compared.
    add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-error=nonnull>)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${NPUPIPE_SANITIZE})
endif()

# Adds each folder below the calling one that has a CMakeLists.txt, unless the top level has.
function(npupipe_add_subfolders)
    file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
    get_directory_property(added DIRECTORY ${PROJECT_SOURCE_DIR} SUBDIRECTORIES)
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        if(NOT folder IN_LIST added)
            add_subdirectory(${folder})
        endif()
    endforeach()
endfunction()

# Compiles each folder of these targets as one unit. That shortens a clean build, and lets the small classes which every
# task passes through be inlined: entry points are `gnu::flatten`, which inlines all that is not `gnu::noinline`.
function(npupipe_compile_by_folder)
    if(NOT NPUPIPE_UNITY)
        return()
    endif()
    foreach(target IN LISTS ARGN)
        set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
        # One file's variable would shadow another's constant. The linter, which sees each file alone, checks shadowing.
        target_compile_options(${target} PRIVATE -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
        get_target_property(sources ${target} SOURCES)
        foreach(source IN LISTS sources)
            cmake_path(GET source PARENT_PATH folder)
            cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
            string(MAKE_C_IDENTIFIER "${folder}" group)
            set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        endforeach()
    endforeach()
endfunction()
