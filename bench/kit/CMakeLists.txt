# The target bench_kit makes three cubins for each shape: kit.c as users build it, kit.c under nvcc,
# and cub.cu. The target bench_kit_compile times the compilers on small.c and small.cu.

set(LANEFOLD_BENCH_SHAPES u32_256x8 u32_512x12 f32_128x4 f32_1024x2 u64_128x8 f64_96x5 u8_256x16
  u32_64x16 f32_384x6 u64_256x4 u16_128x8 f64_512x2 f32_256x32
  CACHE STRING "The item types, threads and items a thread at which the kit is timed")
set(nvcc ${LANEFOLD_NVCC} -std=c++20 -arch=sm_90 -cubin -I${PROJECT_SOURCE_DIR}/include)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(LANEFOLD_KERNEL_DIR ${CMAKE_CURRENT_BINARY_DIR})

foreach(shape IN LISTS LANEFOLD_BENCH_SHAPES)
  string(REGEX REPLACE "(.+)_(.+)x(.+)" "-DITEM=\\1;-DTHREADS=\\2;-DEACH=\\3" flags ${shape})
  if(shape MATCHES "^(.(32|64))_")
    list(APPEND flags -DSUM=lf_sum_${CMAKE_MATCH_1})
  endif()
  list(APPEND flags -I${PROJECT_SOURCE_DIR}/include)
  set(stem ${LANEFOLD_KERNEL_DIR}/${shape})
  lanefold_describe_module(${shape} ${here}/kit.c sm_90 ${flags})
  lanefold_compile_image(${shape} ${here}/kit.c sm_90 ${stem}.sm_90.csv ${flags})
  add_custom_command(OUTPUT ${shape}.kit.cubin ${shape}.nvcc.cubin
    COMMAND ${CMAKE_COMMAND} -E copy ${stem}.sm_90 ${shape}.kit.cubin
    COMMAND ${nvcc} ${flags} -x cu ${here}/kit.c -o ${shape}.nvcc.cubin
    DEPENDS ${stem}.sm_90 VERBATIM)
  add_custom_command(OUTPUT ${shape}.cub.cubin
    COMMAND ${nvcc} ${flags} ${cccl} ${here}/cub.cu -o ${shape}.cub.cubin
    DEPENDS cub.cu frame.h VERBATIM)
  list(APPEND cubins ${shape}.kit.cubin ${shape}.cub.cubin)
endforeach()
add_custom_target(bench_kit DEPENDS ${cubins})

lanefold_target_flags(sm_90 flags)
add_custom_target(bench_kit_compile USES_TERMINAL VERBATIM
  COMMAND ${Python_EXECUTABLE} ${here}/compile_time.py
    + "kit, clang to PTX" ${CMAKE_C_COMPILER} ${LANEFOLD_LANGUAGE_FLAGS} -O3 -S ${flags}
      -I${PROJECT_SOURCE_DIR}/include ${here}/small.c -o small.ptx
    + "kit, ptxas" ${LANEFOLD_PTXAS} -arch=sm_90 small.ptx -o small.cubin
    + "kit, nvcc" ${nvcc} -x cu ${here}/small.c -o small.cubin
    + "CUB, nvcc" ${nvcc} ${cccl} ${here}/small.cu -o small.cubin)
