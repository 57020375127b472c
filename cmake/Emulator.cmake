# liblanefold_emulator.so, the emulator, and liblanefold_emulator_kernels.so, every registered
# module as host code at both wave sizes. Include it after the families.

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/backend/emulator/*.c)
list(FILTER sources EXCLUDE REGEX "/driver\\.c$")
add_library(lanefold_emulator_runtime OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(lanefold_emulator_runtime PRIVATE lanefold_private)

set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/liblanefold_emulator.so)
if(NOT "emulator" IN_LIST LANEFOLD_TARGET_LIST)
  file(REMOVE ${library}) # one left by an earlier configuration would go out of date
  return()
endif()

add_library(lanefold_emulator SHARED $<TARGET_OBJECTS:lanefold_emulator_runtime>)
target_include_directories(lanefold_emulator INTERFACE ${PROJECT_SOURCE_DIR}/include)
add_library(lanefold_emulator_kernels SHARED)
target_link_libraries(lanefold_emulator_kernels PUBLIC lanefold_emulator PRIVATE m)
set_target_properties(lanefold_emulator_kernels PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
add_dependencies(lanefold lanefold_emulator)
if(PROJECT_IS_TOP_LEVEL)
  add_dependencies(lanefold lanefold_emulator_kernels)
endif()

get_property(families GLOBAL PROPERTY LANEFOLD_FAMILIES)
foreach(family IN LISTS families)
  get_property(source GLOBAL PROPERTY LANEFOLD_${family}_SOURCE)
  get_property(variants GLOBAL PROPERTY LANEFOLD_${family}_VARIANTS)
  foreach(target emu32 emu64)
    lanefold_target_flags(${target} flags)
    foreach(variant IN LISTS variants)
      lanefold_add_variants(lanefold_emulator_kernels ${target}_${family} SOURCES ${source}
        VARIANTS ${variant} FLAGS ${flags}
        "-DLF_EMULATOR_MODULE=\"${family}_${variant}\"" $<$<NOT:$<CONFIG:Debug>>:-O1>)
    endforeach()
  endforeach()
endforeach()
