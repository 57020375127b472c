# The kernel kit. Each file of kernels/ is compiled for the shapes that LANEFOLD_KIT_SHAPES lists.

set(LANEFOLD_KIT_SHAPES ${CMAKE_CURRENT_SOURCE_DIR}/shapes.cmake CACHE FILEPATH
  "The shapes at which the kit is tested")
find_package(CUDAToolkit QUIET)

# Makes a module of PTX from nvcc, which reads the same file as CUDA C++.
function(kit_add_nvcc_module module source)
  list(TRANSFORM ARGN PREPEND -D OUTPUT_VARIABLE flags)
  list(APPEND flags -I${PROJECT_SOURCE_DIR}/include)
  set(file ${LANEFOLD_KERNEL_DIR}/${module}.ptx80)
  lanefold_describe_module(${module} ${source} ptx80 ${flags})
  add_custom_command(OUTPUT ${file}.zst
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -x cu -arch=compute_80 -ptx -Werror all-warnings
      ${flags} -MD -MF ${file}.d -MT ${file}.zst ${source} -o ${file}
    COMMAND ${LANEFOLD_ZSTD} -qq -f -9 ${file}
    DEPENDS ${source} DEPFILE ${file}.d VERBATIM)
  add_library(${module} STATIC nvcc_module.c)
  target_sources(${module} PRIVATE ${file}.zst ${file}.inc)
  target_compile_definitions(${module} PRIVATE MODULE=${module} NAME="${module}"
    IMAGE="${file}.zst" SIGNATURES="${file}.inc")
  target_link_libraries(${module} PRIVATE lanefold_private)
endfunction()

# Builds `file` with the definitions in the other arguments, and lists it by the C initialisers
# `fields`. Beside the usual targets, `nvcc` asks for a second module, and `sanitize` for the first
# in a sanitizer build too.
function(kit_add_modules file name targets fields)
  string(MAKE_C_IDENTIFIER kit_${name} module)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${file}.c)
  if(LANEFOLD_SANITIZE AND NOT "sanitize" IN_LIST targets)
    return()
  endif()
  set(modules ${module})
  if("nvcc" IN_LIST targets AND CUDAToolkit_FOUND AND "ptx80" IN_LIST LANEFOLD_TARGET_LIST)
    kit_add_nvcc_module(${module}_nvcc ${source} ${ARGN})
    list(APPEND modules ${module}_nvcc)
  endif()
  list(REMOVE_ITEM targets nvcc sanitize)
  lanefold_add_module(${module} ${source} DEFINITIONS ${ARGN} TARGETS emulator ${targets})
  target_link_libraries(test_kit PRIVATE ${modules})
  foreach(module IN LISTS modules)
    set_property(GLOBAL APPEND_STRING PROPERTY kit_declarations "extern lf_module ${module};\n")
    set_property(GLOBAL APPEND_STRING PROPERTY kit_rows
      "    {&${module}, \"${file}\", \"${module}\", ${fields}},\n")
  endforeach()
endfunction()

# One line of shapes.cmake.
function(kit file block group each item other bits)
  string(REPLACE x ";" extents ${block}x1x1)
  list(POP_FRONT extents x y z)
  string(REGEX REPLACE "(.)([0-9]+)" "{'\\1', \\2}" types "${item}, ${other}")
  string(SUBSTRING ${item} 0 1 kind)
  set(definitions BLOCK_X=${x} BLOCK_Y=${y} BLOCK_Z=${z} EACH=${each} ITEM=${item} OTHER=${other}
    KIND_${kind} BITS=${bits})
  set(warp WHOLE_BLOCK)
  set(is_sliced false)
  if(group STREQUAL "sliced")
    list(APPEND definitions SLICED)
    set(is_sliced true)
  elseif(group STREQUAL "wave")
    list(APPEND definitions WARP=LF_WAVE_SIZE)
    set(warp WHOLE_WAVE)
  elseif(NOT group STREQUAL "block")
    list(APPEND definitions WARP=${group})
    set(warp ${group})
  endif()
  kit_add_modules(${file} ${file}_${block}_${group}_${each}_${item}_${other}_${bits} "${ARGN}"
    "${x} * ${y} * ${z}, ${warp}, ${each}, ${types}, ${bits}, ${is_sliced}" ${definitions})
endfunction()

set(table ${CMAKE_CURRENT_BINARY_DIR}/shapes.c)
lanefold_add_test(kit main.c harness.c combine.c lanes.c moves.c neighbours.c sorts.c ${table})
target_include_directories(test_kit PRIVATE .)
include(${LANEFOLD_KIT_SHAPES})
get_property(declarations GLOBAL PROPERTY kit_declarations)
get_property(rows GLOBAL PROPERTY kit_rows)
file(CONFIGURE OUTPUT ${table} @ONLY CONTENT [[
#include "harness.h"
@declarations@
const built_shape built_shapes[] = {
@rows@    {},
};
]])

function(kit_add_emulated_test name source wave)
  lanefold_add_test(${name} ${source})
  target_compile_definitions(test_${name} PRIVATE LF_EMULATOR LF_WAVE_SIZE=${wave})
  target_link_libraries(test_${name} PRIVATE lanefold_emulator_runtime)
endfunction()
kit_add_emulated_test(kit_reports32 reports.c 32)
kit_add_emulated_test(kit_reports64 reports.c 64)
kit_add_emulated_test(kit_banks banks.c 32)

if(NOT CMAKE_CROSSCOMPILING AND NOT LANEFOLD_SANITIZE)
  set(compile python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compile.py)
  foreach(target ptx80 gfx942)
    lanefold_target_flags(${target} flags)
    add_test(NAME kit_compile_${target} COMMAND ${compile} ${CMAKE_C_COMPILER} ${LANEFOLD_C_FLAGS}
      ${flags} -O3 -S)
  endforeach()
  if(CUDAToolkit_FOUND)
    add_test(NAME kit_compile_nvcc COMMAND ${compile} ${CUDAToolkit_NVCC_EXECUTABLE} -x cu
      -arch=sm_80 -c)
  endif()
endif()
