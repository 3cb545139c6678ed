# Puts the styles and scripts of the folder PAGE into its report.html, and writes that as the C++ file OUTPUT.
cmake_policy(VERSION 3.25)

file(GLOB sheets ${PAGE}/*.css)
foreach(sheet IN LISTS sheets)
    file(READ ${sheet} text)
    string(APPEND styles "${text}")
endforeach()

# Each script stays a module of its own: an import map gives it, as a data URL, the name report/<its path>.
file(GLOB_RECURSE scripts RELATIVE ${PAGE} ${PAGE}/*.js)
foreach(script IN LISTS scripts)
    file(READ ${PAGE}/${script} text)
    string(APPEND text "//# sourceURL=report/${script}")
    # What would end or change the URL, its JSON string or the element. The percent sign comes first.
    foreach(code IN ITEMS 25 0A 22 23 3C 3F 5C)
        math(EXPR number 0x${code})
        string(ASCII ${number} character)
        string(REPLACE "${character}" "%${code}" text "${text}")
    endforeach()
    string(APPEND modules "${separator}\"report/${script}\": \"data:text/javascript;charset=utf-8,${text}\"")
    set(separator ",\n")
endforeach()

file(READ ${PAGE}/report.html page)
string(REPLACE "@STYLES@" "${styles}" page "${page}")
string(REPLACE "@MODULES@" "${modules}" page "${page}")
string(LENGTH "${page}" size)
string(REPLACE "@DATA@" ")page\";\nconst std::string_view page_after_data = R\"page(" page "${page}")
file(WRITE ${OUTPUT} "#include \"html/page.hpp\"
namespace npupipe::html {
static_assert(${size} <= max_page_bytes);
const std::string_view page_before_data = R\"page(${page})page\";
}
")
