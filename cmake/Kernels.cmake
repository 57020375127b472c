# Compiling GPU kernels for each target, and embedding them compressed.
#
# LANEFOLD_TARGETS, a CMake or environment variable, lists the targets:
#   ptx80      PTX, which the driver compiles for any NVIDIA GPU from sm_80 on
#   sm_NN      native NVIDIA code; needs ptxas
#   gfx...     an AMD code object
#   emulator   the kernels as host code, in a library of their own
#   all        ptx80, sm_90 if ptxas is found, the five AMD targets and the emulator (the default)
#   none       the CPU alone

find_program(LANEFOLD_PTXAS ptxas HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
find_program(LANEFOLD_ZSTD zstd REQUIRED)
find_library(LANEFOLD_ZSTD_LIBRARY libzstd.a REQUIRED)

if(NOT LANEFOLD_TARGETS)
  set(LANEFOLD_TARGETS "$ENV{LANEFOLD_TARGETS}")
endif()
string(REGEX MATCHALL "[^ ,;]+" LANEFOLD_TARGET_LIST "${LANEFOLD_TARGETS}")
string(TOLOWER "${LANEFOLD_TARGET_LIST}" LANEFOLD_TARGET_LIST)
if(NOT LANEFOLD_TARGET_LIST OR "all" IN_LIST LANEFOLD_TARGET_LIST)
  list(APPEND LANEFOLD_TARGET_LIST ptx80 gfx90a gfx942 gfx950 gfx11-generic gfx12-generic emulator)
  if(LANEFOLD_PTXAS)
    list(APPEND LANEFOLD_TARGET_LIST sm_90)
  endif()
endif()
list(REMOVE_ITEM LANEFOLD_TARGET_LIST all none)
list(REMOVE_DUPLICATES LANEFOLD_TARGET_LIST)

function(lanefold_check_target list target)
  if(NOT target MATCHES "^(ptx80|sm_[0-9]+|gfx[0-9a-z-]+|emulator)$")
    message(FATAL_ERROR "${list} has \"${target}\", which is no target. The targets are ptx80, "
      "sm_NN, gfx... and emulator; LANEFOLD_TARGETS also takes all and none")
  endif()
endfunction()

foreach(target IN LISTS LANEFOLD_TARGET_LIST)
  lanefold_check_target(LANEFOLD_TARGETS ${target})
  if(target MATCHES "^sm_" AND NOT LANEFOLD_PTXAS)
    message(FATAL_ERROR "LANEFOLD_TARGETS has ${target}, which needs ptxas; ptx80 does not")
  endif()
endforeach()
set(LANEFOLD_GPU_TARGETS ${LANEFOLD_TARGET_LIST})
list(REMOVE_ITEM LANEFOLD_GPU_TARGETS emulator)

# In the cache, for the projects that call Modules.cmake.
set(LANEFOLD_TARGET_LIST "${LANEFOLD_TARGET_LIST}" CACHE INTERNAL "")
set(LANEFOLD_KERNEL_DIR ${PROJECT_BINARY_DIR}/kernels CACHE INTERNAL "")
file(MAKE_DIRECTORY ${LANEFOLD_KERNEL_DIR})

# Sets `result` to the flags for a GPU target, or for emu32 or emu64.
function(lanefold_target_flags target result)
  if(target MATCHES "^emu([0-9]+)")
    set(flags -DLF_EMULATOR -DLF_WAVE_SIZE=${CMAKE_MATCH_1})
  elseif(target MATCHES "^(ptx|sm_)([0-9]+)")
    # Later GPUs run the code for sm_90, which is the first that can overlap launches.
    set(architecture 80)
    if(CMAKE_MATCH_2 GREATER_EQUAL 90)
      set(architecture 90)
    endif()
    # 32-bit pointers to shared memory, and no strength reduction: each saves registers. A few
    # comparisons are quicker than a jump table.
    set(flags -ffreestanding -nogpulib --target=nvptx64-nvidia-cuda -march=sm_${architecture}
      --cuda-feature=+ptx80 -Xclang -fcuda-short-ptr -mllvm --nvptx-short-ptr -mllvm -disable-lsr
      -fno-jump-tables)
  else()
    # A mixed-precision multiply-add would fuse a narrowing with the product before it. Without
    # that feature the generic targets drop every function, so a test watches them instead.
    set(flags -DLF_WAVE_SIZE=32)
    if(target MATCHES "^gfx9")
      set(flags -DLF_WAVE_SIZE=64 -Xclang -target-feature -Xclang -fma-mix-insts)
    endif()
    # LLVM copies a kernel's arguments to scratch memory if they are used over 300 times.
    list(APPEND flags -mllvm=-instcombine-max-copied-from-constant-users=100000)
    list(APPEND flags -ffreestanding -nogpulib --target=amdgcn-amd-amdhsa -mcpu=${target})
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

function(lanefold_compile_kernel source output)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_C_COMPILER} ${LANEFOLD_LANGUAGE_FLAGS} -O3 ${ARGN}
      -MD -MF ${output}.d ${source} -o ${output}
    DEPENDS ${source} DEPFILE ${output}.d VERBATIM)
endfunction()

# Makes ${LANEFOLD_KERNEL_DIR}/<module>.<target> for a GPU target. clang ignores launch bounds in C,
# so those of NVIDIA kernels come from the table `bounds`, with lines of kernel,attribute=value.
function(lanefold_compile_image module source target bounds)
  set(image ${LANEFOLD_KERNEL_DIR}/${module}.${target})
  lanefold_target_flags(${target} flags)
  if(target MATCHES "^gfx")
    lanefold_compile_kernel(${source} ${image} ${flags} ${ARGN} -fuse-ld=lld)
    return()
  endif()
  string(REGEX REPLACE "sm_[0-9]+$" "\\0.ptx" ptx ${image})
  lanefold_compile_kernel(${source} ${ptx} ${flags} -S -fno-verbose-asm
    -mllvm -forceattrs-csv-path=${bounds} ${ARGN})
  add_custom_command(OUTPUT ${ptx} APPEND DEPENDS ${bounds})
  if(target MATCHES "^sm_")
    add_custom_command(OUTPUT ${image} COMMAND ${LANEFOLD_PTXAS} -arch=${target} ${ptx} -o ${image}
      DEPENDS ${ptx} VERBATIM)
  endif()
endfunction()

# Registers a family's kernel file: a module <family>_<variant> for each of the other arguments.
# NOT_ON_AMD marks one that no plan for those GPUs launches.
function(lanefold_add_kernels family source)
  cmake_parse_arguments(PARSE_ARGN arg NOT_ON_AMD "" "")
  set(targets ${LANEFOLD_GPU_TARGETS})
  if(arg_NOT_ON_AMD)
    list(FILTER targets EXCLUDE REGEX "^gfx")
  endif()
  set_property(GLOBAL PROPERTY LANEFOLD_${family}_TARGETS ${targets})
  set_property(GLOBAL APPEND PROPERTY LANEFOLD_FAMILIES ${family})
  set_property(GLOBAL PROPERTY LANEFOLD_${family}_SOURCE ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  set_property(GLOBAL PROPERTY LANEFOLD_${family}_VARIANTS ${arg_UNPARSED_ARGUMENTS})
endfunction()

# Sets `result` to the image that this one most resembles, and is compressed against; or to nothing.
function(lanefold_choose_base family variant target result)
  string(REGEX REPLACE ".+_" "sum_" sum ${variant})
  get_property(variants GLOBAL PROPERTY LANEFOLD_${family}_VARIANTS)
  if(target MATCHES "^gfx(90a|950)$" AND "gfx942" IN_LIST LANEFOLD_GPU_TARGETS)
    set(${result} ${family}_${variant}.gfx942 PARENT_SCOPE)
  elseif(NOT variant STREQUAL sum AND sum IN_LIST variants)
    set(${result} ${family}_${sum}.${target} PARENT_SCOPE)
  else()
    set(${result} "" PARENT_SCOPE)
  endif()
endfunction()

# Builds every registered module, and gives `library` the table of src/backend/images.h. The
# registers of each NVIDIA kernel come from a table beside the source: one for each lane width.
function(lanefold_embed_kernels library)
  get_property(families GLOBAL PROPERTY LANEFOLD_FAMILIES)
  foreach(family IN LISTS families)
    get_property(source GLOBAL PROPERTY LANEFOLD_${family}_SOURCE)
    get_property(variants GLOBAL PROPERTY LANEFOLD_${family}_VARIANTS)
    get_property(family_targets GLOBAL PROPERTY LANEFOLD_${family}_TARGETS)
    foreach(variant IN LISTS variants)
      set(module ${family}_${variant})
      lanefold_variant_flags(${variant} flags)
      string(REGEX MATCH "[0-9]+$" width ${variant})
      cmake_path(REPLACE_FILENAME source registers${width}.csv OUTPUT_VARIABLE registers)
      foreach(target IN LISTS family_targets)
        # From gfx11 on, the usual allocator leaves some box kernels an idle frame in scratch.
        set(allocator "")
        if(target MATCHES "^gfx1")
          set(allocator -mllvm=-sgpr-regalloc=basic)
        endif()
        lanefold_compile_image(${module} ${source} ${target} ${registers} ${flags} ${allocator}
          ${LANEFOLD_C_FLAGS} -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src)
        set(file ${LANEFOLD_KERNEL_DIR}/${module}.${target})
        lanefold_choose_base(${family} ${variant} ${target} base)
        string(REPLACE "." "\", \"" base_names "${base}")
        list(TRANSFORM base PREPEND ${LANEFOLD_KERNEL_DIR}/)
        list(TRANSFORM base PREPEND --patch-from= OUTPUT_VARIABLE patch)
        add_custom_command(OUTPUT ${file}.zst COMMAND ${LANEFOLD_ZSTD} -qq -f -19 ${patch} ${file}
          DEPENDS ${file} ${base} VERBATIM)
        string(MAKE_C_IDENTIFIER ${module}_${target} name)
        string(APPEND arrays "static const unsigned char ${name}[] = {\n#embed \"${file}.zst\"\n};\n")
        string(APPEND entries
          "    {\"${module}\", \"${target}\", ${name}, sizeof ${name}, \"${base_names}\"},\n")
        list(APPEND files ${file}.zst)
      endforeach()
    endforeach()
  endforeach()
  list(JOIN LANEFOLD_GPU_TARGETS " " targets)
  set(assembler 0)
  if(targets MATCHES "sm_")
    execute_process(COMMAND ${LANEFOLD_PTXAS} --version OUTPUT_VARIABLE assembler)
    string(REGEX REPLACE ".*release ([0-9]+).*" "\\1" assembler "${assembler}")
  endif()
  set(table ${LANEFOLD_KERNEL_DIR}/images.c)
  file(CONFIGURE OUTPUT ${table} @ONLY CONTENT [[
/* ccache does not see what #embed reads; naming __TIME__ makes it preprocess this file. */
#include "backend/images.h"
@arrays@
const lf_image lf_images[] = {
@entries@    {},
};
const char lf_image_targets[] = "@targets@";
const int lf_image_assembler = @assembler@;
]])
  set_source_files_properties(${table} PROPERTIES OBJECT_DEPENDS "${files}")
  target_sources(${library} PRIVATE ${table})
  target_link_libraries(${library} PRIVATE ${LANEFOLD_ZSTD_LIBRARY})
  target_link_options(${library} PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
endfunction()
