# Tests of the conformance checker, and its default run on the library.

lanefold_add_test(oracle oracle.c sweeps.c)
target_link_libraries(test_oracle PRIVATE lanefold_oracle check_kernels)

lanefold_add_module(planted_kernels kernels.c)
lanefold_add_test(checker checker.c refusals.c)
target_link_libraries(test_checker PRIVATE lanefold_check planted_kernels)

# Under qemu and the sanitizers, one source type of each kind takes long enough.
set(runs "formats math")
if(CMAKE_CROSSCOMPILING OR LANEFOLD_SANITIZE)
  set(runs "formats --from f32" "formats --from i64" "formats math --from bf16")
endif()
foreach(run IN LISTS runs)
  string(REGEX MATCH " [a-z]+[0-9]+$" suffix "${run}")
  string(REPLACE " " _ suffix "${suffix}")
  separate_arguments(run)
  foreach(isa IN LISTS lanefold_isas)
    add_test(NAME conformance_${isa}${suffix} COMMAND lanefold_cli check ${run} --device cpu)
    set_tests_properties(conformance_${isa}${suffix} PROPERTIES ENVIRONMENT LANEFOLD_ISA=${isa}
      SKIP_REGULAR_EXPRESSION "which this CPU lacks")
  endforeach()
endforeach()

if(TARGET lanefold_emulator AND NOT LANEFOLD_SANITIZE)
  add_test(NAME conformance_emu32 COMMAND lanefold_cli check math --device emu32)
  add_test(NAME conformance_emu64 COMMAND lanefold_cli check formats --device emu64)
endif()
