# Fails unless the header CURRENT declares all that FROZEN does, alike. A struct or an enum may have grown at its end,
# unless it is marked "Fixed". FROZEN is the first release's, and never changes.

function(read_declarations file result)
    file(READ ${file} text)
    string(REGEX REPLACE "Fixed\\. \\*/\ntypedef struct" "*/ fixed" text "${text}")
    string(REGEX REPLACE "/\\*([^*]|\\*+[^*/])*\\*+/" "" text "${text}")
    string(REGEX REPLACE "(#define [^\n]*)" "\\1;" text "${text}")
    string(REGEX REPLACE "[ \n]+" "" text "${text}")
    # One separator, which CMake's lists do not use, after each member.
    string(REGEX REPLACE "[][;,]" "|" text "${text}")
    string(REGEX REPLACE "([^|])}" "\\1|}" text "${text}")
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

read_declarations(${FROZEN} frozen)
read_declarations(${CURRENT} current)
string(REGEX MATCHALL "(struct|enum)npupipe_[a-z_]+{[^}]*|fixed[a-z_]+{[^#{}]*({[^}]*}[^}]*)?}|#define[^|]*\\|"
    declarations "${frozen}")
list(FILTER declarations EXCLUDE REGEX NPUPIPE_ABI_VERSION)
if(NOT declarations MATCHES "structnpupipe_task{")
    message(FATAL_ERROR "Cannot make out the declarations in ${FROZEN}")
endif()
foreach(declaration IN LISTS declarations)
    string(FIND "${current}" "${declaration}" place)
    if(place EQUAL -1)
        message(SEND_ERROR "Plugins that were built from ${FROZEN} would break. This has changed: ${declaration}")
    endif()
endforeach()
