# The Python package. It finds the program in its folder bin/, and the libraries in lib/.
add_library(npupipe_capsule MODULE capsule.c)
target_link_libraries(npupipe_capsule PRIVATE npupipe_headers)
add_dependencies(npupipe_cli npupipe_capsule)

configure_file(npupipe/cluster.py ${PROJECT_BINARY_DIR}/npupipe-ray COPYONLY)

# Links to its files, so that PYTHONPATH=build/site gives the package as it is in the checkout.
set(package ${PROJECT_BINARY_DIR}/site/npupipe)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package}/bin)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/npupipe npupipe/*.py)
foreach(module IN LISTS modules)
    file(RELATIVE_PATH source ${package} ${CMAKE_CURRENT_SOURCE_DIR}/npupipe/${module})
    file(CREATE_LINK ${source} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../lib ${package}/lib SYMBOLIC)
file(CREATE_LINK ../../../npupipe ${package}/bin/npupipe SYMBOLIC)
