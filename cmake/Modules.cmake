# Users' kernel files (see docs/kernels.md). These functions may be called from any project.

# Reads what the kernels of `source` say of themselves when compiled for `target`. Makes
# <module>.<target>.inc, their signatures, and <module>.<target>.csv, their launch bounds.
function(lanefold_describe_module module source target)
  set(stem ${LANEFOLD_KERNEL_DIR}/${module}.${target})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Signatures.cmake)
  lanefold_target_flags(${target} flags)
  lanefold_compile_kernel(${source} ${stem}.ll ${flags} ${ARGN} -DLF_DESCRIBE -O0 -w -S -emit-llvm)
  add_custom_command(OUTPUT ${stem}.inc ${stem}.csv
    COMMAND ${CMAKE_COMMAND} -Dstem=${stem} -Dsource=${source} -P ${script}
    DEPENDS ${stem}.ll ${script} VERBATIM)
endfunction()

# For a target that compiles a user's file as host code, which must round as a GPU does whatever the
# project's flags. They go as one string, or CMake would drop a second -Xclang or -mllvm.
function(lanefold_add_host_flags target)
  set(flags -fno-fast-math ${LANEFOLD_LANGUAGE_FLAGS} -Wno-overriding-option ${ARGN})
  list(TRANSFORM flags REPLACE "[ '\"\\]" "\\\\\\0")
  list(JOIN flags " " flags)
  target_compile_options(${target} PRIVATE "SHELL:${flags}")
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden)
endfunction()

# The emulator's image is a shared library. CMake builds it, with the project's own flags for
# debugging and sanitizers.
function(lanefold_emulate_module module source target)
  lanefold_target_flags(${target} flags)
  add_library(${module}_${target} MODULE EXCLUDE_FROM_ALL ${source})
  lanefold_add_host_flags(${module}_${target} ${flags} "-DLF_EMULATOR_MODULE=\"${module}\""
    -fstack-clash-protection $<$<NOT:$<CONFIG:Debug>>:-O1> ${ARGN})
  target_link_libraries(${module}_${target} PRIVATE lanefold_emulator m)
  set_target_properties(${module}_${target} PROPERTIES PREFIX "" OUTPUT_NAME ${module}
    SUFFIX .${target} LIBRARY_OUTPUT_DIRECTORY $<1:${LANEFOLD_KERNEL_DIR}> SKIP_BUILD_RPATH ON
    DEFINE_SYMBOL "")
endfunction()

# Sets `result` to the images to build: those of LANEFOLD_TARGETS that `wanted`, unless empty, has.
function(lanefold_choose_targets wanted result)
  foreach(target IN LISTS wanted)
    lanefold_check_target(TARGETS ${target})
  endforeach()
  set(targets "")
  foreach(target IN LISTS LANEFOLD_TARGET_LIST)
    if(NOT wanted OR target IN_LIST wanted)
      string(REPLACE emulator "emu32;emu64" target ${target})
      list(APPEND targets ${target})
    endif()
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# The part of an operator that a CPU context runs.
function(lanefold_add_cpu_operator module source)
  add_library(${module}_cpu OBJECT EXCLUDE_FROM_ALL ${source})
  target_compile_definitions(${module}_cpu PRIVATE LF_CUSTOM_CODE=lf_${module}_code)
  lanefold_add_host_flags(${module}_cpu ${ARGN})
  target_sources(${module} PRIVATE $<TARGET_OBJECTS:${module}_cpu>)
  target_link_libraries(${module} INTERFACE m)
endfunction()

# Builds the images, and the static library that holds them.
function(lanefold_embed_module is_operator module source targets)
  foreach(variable arrays entries files code)
    set(${variable} "")
  endforeach()
  foreach(target IN LISTS targets)
    set(file ${LANEFOLD_KERNEL_DIR}/${module}.${target})
    lanefold_describe_module(${module} ${source} ${target} ${ARGN})
    if(target MATCHES "^emu")
      lanefold_emulate_module(${module} ${source} ${target} ${ARGN})
      set(made ${module}_${target})
    else()
      lanefold_compile_image(${module} ${source} ${target} ${file}.csv ${ARGN})
      set(made ${file})
    endif()
    add_custom_command(OUTPUT ${file}.zst COMMAND ${LANEFOLD_ZSTD} -qq -f -9 ${file}
      DEPENDS ${made} VERBATIM)
    string(MAKE_C_IDENTIFIER lf_${target} name)
    string(APPEND arrays "static const unsigned char ${name}[] = {\n#embed \"${file}.zst\"\n};\n"
      "static const lf_signature ${name}_signatures[] = {\n#include \"${file}.inc\"\n    {},\n};\n")
    string(APPEND entries "    {\"${module}\", \"${target}\", ${name}, sizeof ${name}, "
      ".signatures = ${name}_signatures},\n")
    list(APPEND files ${file}.zst ${file}.inc)
  endforeach()

  if(is_operator)
    string(APPEND arrays "extern const struct lf_custom_code lf_${module}_code;\n")
    set(code ", &lf_${module}_code")
  endif()
  set(table ${LANEFOLD_KERNEL_DIR}/${module}.table.c)
  file(CONFIGURE OUTPUT ${table} @ONLY CONTENT [[
/* ccache does not see what #embed reads; naming __TIME__ makes it preprocess this file. */
#include "backend/module.h"
@arrays@
static const lf_image lf_module_images[] = {
@entries@    {},
};
lf_module @module@ = {"@module@", .version = LF_VERSION, .images = lf_module_images@code@};
]])
  set_source_files_properties(${table} PROPERTIES OBJECT_DEPENDS "${files}")
  add_library(${module} STATIC ${table})
  target_compile_options(${module} PRIVATE ${LANEFOLD_LANGUAGE_FLAGS} -w)
  target_link_libraries(${module} PRIVATE lanefold_private INTERFACE lanefold)
  set_target_properties(${module} PROPERTIES POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden)
endfunction()

function(lanefold_add_user_file is_operator module source)
  cmake_parse_arguments(PARSE_ARGN arg "" "" "DEFINITIONS;INCLUDE_DIRECTORIES;OPTIONS;TARGETS")
  if(NOT module MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "A module's name is a C identifier, and \"${module}\" is not")
  elseif(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Module ${module} takes one file, and then DEFINITIONS, "
      "INCLUDE_DIRECTORIES, OPTIONS or TARGETS; not \"${arg_UNPARSED_ARGUMENTS}\"")
  endif()
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  list(TRANSFORM arg_DEFINITIONS PREPEND -D OUTPUT_VARIABLE flags)
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND flags -I${folder})
  endforeach()
  if(PROJECT_NAME STREQUAL "Lanefold")
    list(APPEND flags ${LANEFOLD_WARNING_FLAGS})
  endif()
  list(APPEND flags -I${Lanefold_SOURCE_DIR}/include ${arg_OPTIONS})
  lanefold_choose_targets("${arg_TARGETS}" targets)
  lanefold_embed_module(${is_operator} ${module} ${source} "${targets}" ${flags})
  if(is_operator)
    lanefold_add_cpu_operator(${module} ${source} ${flags})
  endif()
endfunction()

# lanefold_add_module(<name> <file> [DEFINITIONS <name[=value]>...] [OPTIONS <clang option>...]
#                     [INCLUDE_DIRECTORIES <folder>...] [TARGETS <target>...])
# Makes the static library <name>, which defines `lf_module <name>` and links Lanefold.
function(lanefold_add_module module source)
  lanefold_add_user_file(FALSE ${module} ${source} ${ARGN})
endfunction()

# The same for a file that includes <lanefold/kernel/custom/operator.h>.
function(lanefold_add_operator module source)
  lanefold_add_user_file(TRUE ${module} ${source} ${ARGN})
endfunction()
