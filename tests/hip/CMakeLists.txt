# Tests of the AMD driver that need no AMD GPU. They need the HIP headers of ROCm 6.3 or later.

# LANEFOLD_ROCM, a CMake or environment variable, names an installation that must have them.
if(NOT LANEFOLD_ROCM)
  set(LANEFOLD_ROCM "$ENV{LANEFOLD_ROCM}")
endif()
set(rocm ${LANEFOLD_ROCM})
if(NOT rocm)
  set(rocm /opt/rocm)
endif()
set(version 0)
if(EXISTS ${rocm}/include/hip/hip_version.h)
  file(STRINGS ${rocm}/include/hip/hip_version.h version REGEX "define HIP_VERSION_M(AJ|IN)OR")
  string(REGEX REPLACE "[^0-9]*([0-9]+)[^0-9]+([0-9]+)" "\\1.\\2" version "${version}")
endif()
if(version VERSION_LESS 6.3)
  if(LANEFOLD_ROCM)
    message(FATAL_ERROR "${rocm} has no HIP headers of ROCm 6.3 or later")
  endif()
  add_test(NAME hip COMMAND sh -c "echo 'No HIP headers; see docs/amd.md'; exit 77")
  set_tests_properties(hip PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

set(rocm_flags -D__HIP_PLATFORM_AMD__ -isystem${rocm}/include)
add_test(NAME hip_api COMMAND ${CMAKE_C_COMPILER} -x c++ -std=c++23 -fsyntax-only ${rocm_flags}
  -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR}/api.cpp)

# The real runtime has every function and passes for new enough, whether or not it finds a GPU.
add_test(NAME hip_runtime COMMAND lanefold_cli info)
set_tests_properties(hip_runtime PROPERTIES ENVIRONMENT LD_PRELOAD=${rocm}/lib/libamdhip64.so
  PASS_REGULAR_EXPRESSION "hipInit failed: no ROCm-capable device|hip:0")

if(NOT TARGET lanefold_emulator)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS double/*.c)
add_library(hip_double SHARED ${sources})
target_compile_options(hip_double PRIVATE ${rocm_flags})
target_compile_definitions(hip_double PRIVATE KERNEL_DIRECTORY="${LANEFOLD_KERNEL_DIR}")
target_link_libraries(hip_double PRIVATE lanefold_emulator_kernels lanefold_private)
set_target_properties(hip_double PROPERTIES OUTPUT_NAME amdhip64 SOVERSION 7
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Runs a test program on hip:0, which is the first of `devices`, if the build has `target`.
function(lanefold_test_on_double program target devices)
  if(target IN_LIST LANEFOLD_TARGET_LIST)
    set(settings LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR} HIP_DOUBLE_DEVICES=${devices}
      HIP_DOUBLE_LEAKS=1 LANEFOLD_TEST_BACKENDS=hip LANEFOLD_TEST_SIZE=0 ${ARGN})
    add_test(NAME hip_${program}_${target} COMMAND test_${program})
    set_tests_properties(hip_${program}_${target} PROPERTIES ENVIRONMENT "${settings}")
  endif()
endfunction()

# Threads start on the second device, so every call has to switch.
foreach(program cast checker errors gpu graphs memory modules operators quantize reduce scan self_test
    sort threads)
  lanefold_test_on_double(${program} gfx942 gfx942:sramecc+:xnack-,gfx942)
endforeach()
lanefold_test_on_double(gpu gfx90a gfx90a:sramecc+:xnack+ HIP_DOUBLE_VERSION=60342134)

# The emulator's own devices have neither of these pairs of wave size and shared memory.
lanefold_test_on_double(cases gfx950 gfx950:sramecc+:xnack- LANEFOLD_TEST_CASES=2756)
lanefold_test_on_double(cases gfx11-generic gfx1151 LANEFOLD_TEST_CASES=2756)
