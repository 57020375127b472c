# The compiler and the flags that all of the project's C shares.

if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR CMAKE_C_COMPILER_VERSION VERSION_LESS 20)
  message(FATAL_ERROR "Lanefold needs clang 20 or later and lld, but the compiler is "
    "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. On Debian: apt install clang-22 lld-22")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
option(LANEFOLD_WERROR "Treat warnings as errors" OFF)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Results must not depend on the target: nothing fuses unless it is written so. Items are read
# through whichever type suits the moment.
set(LANEFOLD_LANGUAGE_FLAGS -std=gnu23 -ffp-contract=off -fno-math-errno -fno-strict-aliasing
  CACHE INTERNAL "")
set(LANEFOLD_WARNING_FLAGS -Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers)
if(LANEFOLD_WERROR)
  list(APPEND LANEFOLD_WARNING_FLAGS -Werror)
endif()
set(LANEFOLD_C_FLAGS ${LANEFOLD_LANGUAGE_FLAGS} ${LANEFOLD_WARNING_FLAGS}
  -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${LANEFOLD_C_FLAGS}>")
add_compile_definitions(_GNU_SOURCE)
set(CMAKE_LINKER_TYPE LLD)

# For code that sees the inside of the library.
add_library(lanefold_private INTERFACE)
target_include_directories(lanefold_private INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
