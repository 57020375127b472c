# Tests of the library as a file, and of its headers under other compilers.

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(library $<TARGET_FILE:lanefold>)
# The headers promise the oldest of these standards, and must suit the newest too.
foreach(year 11 23)
  add_test(NAME headers_c${year} COMMAND ${here}/headers.sh ${library} gcc -x c -std=c${year})
  add_test(NAME headers_c++${year} COMMAND ${here}/headers.sh ${library} g++ -x c++ -std=c++${year})
endforeach()
add_test(NAME half_gcc COMMAND ${here}/half.sh ${library} gcc -march=native -ffp-contract=fast)
add_test(NAME linkage COMMAND ${here}/linkage.sh ${library})

# With every target. A new family adds its share; the finished library has 25 MB.
set(reduce_and_scan_bytes 12000000)
set(formats_bytes 2500000)
set(sort_bytes 3500000)
set(other_algorithms_bytes 4500000)
math(EXPR allowed_bytes
  "${reduce_and_scan_bytes} + ${formats_bytes} + ${sort_bytes} + ${other_algorithms_bytes}")
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  add_test(NAME size COMMAND ${here}/size.sh ${library} ${allowed_bytes})
endif()

if(LANEFOLD_TARGET_LIST MATCHES "gfx")
  add_test(NAME amd_code
    COMMAND python3 -B ${here}/amd_code/check.py ${CMAKE_C_COMPILER} ${PROJECT_BINARY_DIR})
  add_test(NAME amd_planted COMMAND python3 -B ${here}/amd_code/test_planted.py ${CMAKE_C_COMPILER})
endif()

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_test(NAME kit_nvcc COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -x cu -arch=sm_80 -cubin
    -Werror all-warnings -I${PROJECT_SOURCE_DIR}/include ${here}/kit.c -o kit.cubin)
  add_test(NAME half_nvcc COMMAND ${here}/half.sh ${library} ${CUDAToolkit_NVCC_EXECUTABLE} -x cu
    -arch=sm_80 -Werror all-warnings)

  lanefold_add_test(cuda_api cuda_api.c)
  target_include_directories(test_cuda_api SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(test_cuda_api PRIVATE CUDA_STUB="${CUDA_cuda_driver_LIBRARY}")

  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8) # the first with fp6, fp4 and e8m0
    list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE cuda_headers)
    add_custom_command(OUTPUT cuda_formats DEPENDS cuda_formats.cpp lanefold DEPFILE cuda_formats.d
      COMMAND g++ -std=c++23 -O1 -Wall -Wextra -I${PROJECT_SOURCE_DIR}/include ${cuda_headers} -MD
        ${here}/cuda_formats.cpp ${library} -Wl,-rpath,${PROJECT_BINARY_DIR}
        -o ${CMAKE_CURRENT_BINARY_DIR}/cuda_formats VERBATIM)
    add_custom_target(test_cuda_formats ALL DEPENDS cuda_formats)
    add_test(NAME cuda_formats COMMAND ${CMAKE_CURRENT_BINARY_DIR}/cuda_formats)
  endif()
endif()
