# The lanefold command. It sees the library's public headers only.

find_library(LANEFOLD_JANSSON_LIBRARY libjansson.a REQUIRED)
find_package(Threads REQUIRED)

# The case table and what it stands on, which the tests use too.
file(GLOB_RECURSE shared CONFIGURE_DEPENDS base/*.c cases/*.c)
add_library(lanefold_cases STATIC ${shared})
target_include_directories(lanefold_cases PUBLIC .)
target_link_libraries(lanefold_cases PUBLIC lanefold Threads::Threads m)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${shared})
add_executable(lanefold_cli ${sources})
target_link_libraries(lanefold_cli PRIVATE lanefold_cases lanefold_check ${LANEFOLD_JANSSON_LIBRARY})
set_target_properties(lanefold_cli PROPERTIES
  OUTPUT_NAME lanefold
  BUILD_RPATH_USE_ORIGIN ON
  INSTALL_RPATH $ORIGIN)
