# The targets bench_operators and bench_functions, which are not built by default: users' operators,
# comparisons and predicates beside CUB's.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(name operators functions)
  set(peers ${CMAKE_CURRENT_BINARY_DIR}/libcub_${name}.so)
  add_custom_command(OUTPUT ${peers}
    COMMAND ${LANEFOLD_NVCC} -O3 -std=c++20 -gencode=arch=compute_90,code=[sm_90,compute_90] ${cccl}
      -DCCCL_DISABLE_NVTX -shared -cudart=static -Xcompiler=-fPIC -Xlinker=-soname,libcub_${name}.so
      -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/cub_${name}.cu -o ${peers}
    DEPENDS cub_${name}.cu ${name}.h VERBATIM)
  add_executable(bench_${name} main.c ${name}.c ${peers})
  target_link_libraries(bench_${name} PRIVATE ${peers})
  set_target_properties(bench_${name} PROPERTIES BUILD_RPATH_USE_ORIGIN ON BUILD_RPATH $ORIGIN)
endforeach()

foreach(item word wide point)
  lanefold_add_operator(sort_${item} function.c TARGETS ptx80 sm_90
    DEFINITIONS LF_ITEM=${item} LF_COMPARE=precedes_${item})
  lanefold_add_operator(select_${item} function.c TARGETS ptx80 sm_90
    DEFINITIONS LF_ITEM=${item} LF_PREDICATE=keeps_${item})
  target_link_libraries(bench_functions PRIVATE sort_${item} select_${item})
endforeach()

function(add_timed_operator module item combine)
  lanefold_add_operator(${module} operator.c TARGETS ptx80 sm_90
    DEFINITIONS LF_ITEM=${item} LF_COMBINE=${combine} ${ARGN})
  target_link_libraries(bench_operators PRIVATE ${module})
endfunction()

add_timed_operator(commutative_sum_u8 uint8_t add_bytes LF_COMMUTATIVE)
add_timed_operator(commutative_sum_u32 uint32_t add_words LF_COMMUTATIVE)
add_timed_operator(ordered_sum_u32 uint32_t add_words)
add_timed_operator(affine_u32 affine compose)
add_timed_operator(matrix_2_by_2 matrix2 multiply2)
add_timed_operator(matrix_3_by_3 matrix3 multiply3)
