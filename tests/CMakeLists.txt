# The C test programs, as tests/test_<name> in the build directory. A copy of cmocka lies beside
# them, so that the directory can be carried to a machine that lacks it.

find_library(LANEFOLD_CMOCKA cmocka REQUIRED)
file(COPY ${LANEFOLD_CMOCKA} DESTINATION . FOLLOW_SYMLINK_CHAIN)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_BUILD_RPATH $ORIGIN)

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC lanefold_cases lanefold_private ${LANEFOLD_CMOCKA})

function(lanefold_add_test name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM programs emulator.c)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  lanefold_add_test(${name} ${program})
endforeach()

add_subdirectory(check)
add_subdirectory(kit)
add_subdirectory(user)

foreach(wave 32 64)
  lanefold_add_test(emulator${wave} emulator.c)
  target_compile_definitions(test_emulator${wave} PRIVATE LF_EMULATOR LF_WAVE_SIZE=${wave})
  target_link_libraries(test_emulator${wave} PRIVATE lanefold_emulator_runtime)
endforeach()

if(NOT CMAKE_CROSSCOMPILING AND NOT LANEFOLD_SANITIZE)
  add_subdirectory(hip)
  add_subdirectory(library)
  if(TARGET lanefold_emulator) # the kernels have many rare paths, and small cases are cheap
    add_test(NAME more_emulated COMMAND test_cases)
    set(settings LANEFOLD_TEST_BACKENDS=emu LANEFOLD_TEST_SIZE=0 LANEFOLD_TEST_SEED=3
      LANEFOLD_TEST_CASES=40000 LANEFOLD_TEST_WITHOUT=sort,columns,topk,unique,gather) # theirs are not
    set_tests_properties(more_emulated PROPERTIES ENVIRONMENT "${settings}")
  endif()
endif()
