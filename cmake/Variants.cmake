# Compiling one source file once for each variant (see src/ops/common/variant.h).

# Sets `result` to the variants that `file` lists, each as class_lane.
function(lanefold_read_variants file result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(STRINGS ${file} variants REGEX "^VARIANT")
  list(TRANSFORM variants REPLACE "^VARIANT\\((.+), (.+)\\)" "\\1_\\2")
  set(${result} ${variants} PARENT_SCOPE)
endfunction()

function(lanefold_variant_flags variant result)
  string(REGEX REPLACE "(.+)_(.+)" "-DLF_CLASS=\\1;-DLF_LANE=\\2" flags ${variant})
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# lanefold_add_variants(<library> <name> SOURCES <file>... VARIANTS <variant>... [FLAGS <flag>...])
function(lanefold_add_variants library name)
  cmake_parse_arguments(PARSE_ARGN arg "" "" "SOURCES;VARIANTS;FLAGS")
  foreach(variant IN LISTS arg_VARIANTS)
    lanefold_variant_flags(${variant} flags)
    add_library(${name}_${variant} OBJECT ${arg_SOURCES})
    target_compile_options(${name}_${variant} PRIVATE ${flags} ${arg_FLAGS})
    target_link_libraries(${name}_${variant} PRIVATE lanefold_private)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}_${variant}>)
  endforeach()
endfunction()
