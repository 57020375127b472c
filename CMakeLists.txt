cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_C_COMPILER)
  find_program(CMAKE_C_COMPILER NAMES clang-22 clang-21 clang-20 clang REQUIRED)
endif()
file(STRINGS include/lanefold/status.h version REGEX "define LF_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Lanefold VERSION ${version} LANGUAGES C)

include(CMakeDependentOption)
option(LANEFOLD_PYTHON "Build the Python package, if Python is found" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(LANEFOLD_TESTS "Build the C tests, which need cmocka" ON
  "PROJECT_IS_TOP_LEVEL;NOT SKBUILD" OFF)

include(cmake/Compiler.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Variants.cmake)
include(cmake/Cpu.cmake)
include(cmake/Kernels.cmake)
include(cmake/Modules.cmake)

# The library. Each family's folder adds its own sources and variants.
file(GLOB sources CONFIGURE_DEPENDS
  src/core/*.c src/backend/*.c src/backend/cpu/*.c src/backend/cuda/*.c src/backend/hip/*.c
  src/backend/emulator/driver.c src/ops/common/*.c src/ops/common/cpu/*.c src/ops/common/gpu/*.c)
add_library(lanefold SHARED ${sources})
target_include_directories(lanefold PUBLIC include)
target_link_libraries(lanefold PRIVATE lanefold_private)
set_target_properties(lanefold PROPERTIES BUILD_RPATH_USE_ORIGIN ON)

lanefold_add_cpu_backend(lanefold)
add_subdirectory(src/backend/self_test)
add_subdirectory(src/ops/reduce)
add_subdirectory(src/ops/scan)
add_subdirectory(src/ops/custom)
add_subdirectory(src/ops/map)
add_subdirectory(src/ops/cast)
add_subdirectory(src/ops/quantize)
add_subdirectory(src/ops/math)
lanefold_embed_kernels(lanefold)
include(cmake/Emulator.cmake)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(cli)
endif()
if(LANEFOLD_PYTHON)
  add_subdirectory(python)
  add_subdirectory(bench)
endif()
if(LANEFOLD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
