# The examples. This is also a project of its own, which takes Lanefold in as yours would.

cmake_minimum_required(VERSION 4.4)
if(NOT TARGET lanefold)
  project(Examples LANGUAGES C)
  include(FetchContent)
  FetchContent_Declare(Lanefold SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/..)
  FetchContent_MakeAvailable(Lanefold)
endif()

add_executable(example_mean mean.c)
target_link_libraries(example_mean PRIVATE lanefold)

add_executable(example_group_by group_by.c)
target_link_libraries(example_group_by PRIVATE lanefold)

lanefold_add_module(transpose_kernels transpose/kernel.c)
add_executable(example_transpose transpose/main.c)
target_link_libraries(example_transpose PRIVATE transpose_kernels)

lanefold_add_operator(compose_steps recurrence/operator.c)
add_executable(example_recurrence recurrence/main.c)
target_link_libraries(example_recurrence PRIVATE compose_steps)
