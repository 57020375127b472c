# The native parts of the benchmarks, in <build>/bench.
#
# The target bench_cub is not built by default. It needs nvcc, and takes CUB from the Python
# package nvidia-cuda-cccl, which is newer than the toolkit's, or from LANEFOLD_CCCL.

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_library(bench_loop MODULE native/loop.c)

find_program(LANEFOLD_NVCC nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
if(NOT LANEFOLD_NVCC)
  return()
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter)
find_path(LANEFOLD_CCCL cub/cub.cuh HINTS ${Python_SITELIB}/nvidia/cu13/include/cccl NO_DEFAULT_PATH)
if(LANEFOLD_CCCL)
  set(cccl -I${LANEFOLD_CCCL})
else()
  set(LANEFOLD_CCCL "the toolkit, which is old; install nvidia-cuda-cccl or set LANEFOLD_CCCL")
endif()
file(GLOB peers CONFIGURE_DEPENDS native/*.cu)
foreach(peer IN LISTS peers)
  cmake_path(GET peer STEM name)
  list(APPEND libraries libbench_${name}.so)
  add_custom_command(OUTPUT libbench_${name}.so
    COMMAND ${LANEFOLD_NVCC} -O3 -std=c++20 -gencode=arch=compute_90,code=[sm_90,compute_90] ${cccl}
      -DCCCL_DISABLE_NVTX -shared -cudart=static -Xcompiler=-fPIC,-fvisibility=hidden
      ${peer} -o libbench_${name}.so
    COMMENT "Compiling ${name}.cu with CUB from ${LANEFOLD_CCCL}"
    DEPENDS ${peer} native/problem.h VERBATIM)
endforeach()
add_custom_target(bench_cub DEPENDS ${libraries})

add_subdirectory(operators EXCLUDE_FROM_ALL)
add_subdirectory(kit EXCLUDE_FROM_ALL)
