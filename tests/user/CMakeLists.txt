# Users' own kernels and operators.

lanefold_add_module(probes kernels/probes.c INCLUDE_DIRECTORIES .
  DEFINITIONS MARK=7 "WORDS=\"a 'b'\"" OPTIONS -Xclang -w -Xclang -w)
lanefold_add_module(emulated_probes kernels/probes.c INCLUDE_DIRECTORIES .
  DEFINITIONS MARK=9 "WORDS=\"\"" TARGETS emulator)
lanefold_add_module(portable_probes kernels/probes.c INCLUDE_DIRECTORIES .
  DEFINITIONS MARK=11 "WORDS=\"\"" TARGETS ptx80)
lanefold_add_test(modules modules.c)
target_link_libraries(test_modules PRIVATE probes emulated_probes portable_probes)

# Each operator takes another path by its size: padded or not, whole vectors or not, staged or not.
# The two largest would be slow to compile for every target.
lanefold_add_operator(matrix1_u8 kernels/matrices.c DEFINITIONS SIDE=1 ENTRY=uint8_t LF_COMMUTATIVE)
lanefold_add_operator(matrix2_u32 kernels/matrices.c DEFINITIONS SIDE=2 ENTRY=uint32_t)
lanefold_add_operator(matrix3_f32 kernels/matrices.c DEFINITIONS SIDE=3 ENTRY=float)
lanefold_add_operator(matrix2_u64 kernels/matrices.c DEFINITIONS SIDE=2 ENTRY=uint64_t)
lanefold_add_operator(matrix5_u8 kernels/matrices.c DEFINITIONS SIDE=5 ENTRY=uint8_t
  TARGETS emulator ptx80)
lanefold_add_operator(matrix7_u32 kernels/matrices.c DEFINITIONS SIDE=7 ENTRY=uint32_t
  TARGETS emulator ptx80)
lanefold_add_operator(spans kernels/witnesses.c INCLUDE_DIRECTORIES .
  DEFINITIONS LF_ITEM=span LF_COMBINE=join LF_IDENTITY=NO_SPAN)
lanefold_add_operator(fingerprint kernels/witnesses.c INCLUDE_DIRECTORIES .
  DEFINITIONS LF_ITEM=uint32_t LF_COMBINE=scramble)
lanefold_add_operator(striped_fingerprint kernels/witnesses.c INCLUDE_DIRECTORIES .
  DEFINITIONS LF_ITEM=uint32_t LF_COMBINE=scramble LF_COMMUTATIVE)

lanefold_add_test(matrices matrices.c)
target_link_libraries(test_matrices PRIVATE
  matrix1_u8 matrix2_u32 matrix3_f32 matrix2_u64 matrix5_u8 matrix7_u32)
lanefold_add_test(operator_order operator_order.c)
target_link_libraries(test_operator_order PRIVATE fingerprint striped_fingerprint)
lanefold_add_test(operators operators.c)
target_link_libraries(test_operators PRIVATE spans fingerprint probes)
target_link_libraries(test_gpu PRIVATE fingerprint probes)

lanefold_add_test(functions functions.c)
function(add_record_function module entry entries)
  lanefold_add_operator(${module} kernels/records.c INCLUDE_DIRECTORIES .
    DEFINITIONS ENTRY=${entry} ENTRIES=${entries} ${ARGN})
  target_link_libraries(test_functions PRIVATE ${module})
endfunction()
set(some TARGETS emulator ptx80 gfx942 gfx12-generic)
add_record_function(sort1 uint8_t 1 ${some})
add_record_function(select1 uint8_t 1 SELECTS ${some})
add_record_function(sort12 uint32_t 3)
add_record_function(select12 uint32_t 3 SELECTS)
add_record_function(sort128 uint64_t 16 ${some})
add_record_function(select128 uint64_t 16 SELECTS ${some})
add_record_function(no_order uint64_t 1 NO_ORDER TARGETS emulator ptx80)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
add_test(NAME example_mean COMMAND example_mean)
set_tests_properties(example_mean PROPERTIES PASS_REGULAR_EXPRESSION
  "^mean 2.5, variance 1.25\nmean 25, variance 125\n$")
add_test(NAME example_recurrence COMMAND example_recurrence)
add_test(NAME example_group_by COMMAND example_group_by)
if(NOT TARGET lanefold_emulator)
  return()
endif()
foreach(device emu32 emu64)
  add_test(NAME example_transpose_${device} COMMAND example_transpose ${device})
  add_test(NAME example_recurrence_${device} COMMAND example_recurrence ${device})
  add_test(NAME example_group_by_${device} COMMAND example_group_by ${device})
endforeach()
if(NOT CMAKE_CROSSCOMPILING AND NOT LANEFOLD_SANITIZE)
  add_test(NAME outside_project COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/outside.sh
    ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER} ptx80,gfx942,emulator)
endif()
