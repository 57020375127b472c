target_sources(lanefold PRIVATE move.c run.c runs.c sheets.c)

# Only the f32 lane, which converts f16 and bf16, gains from wider instruction sets.
set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels/kernels.c)
lanefold_add_cpu_kernels(lanefold scatter_cpu SOURCES ${kernels} VARIANTS combine_f32)
lanefold_add_variants(lanefold scatter_cpu SOURCES ${kernels} FLAGS -DLF_ISA=any -fno-unroll-loops
  VARIANTS combine_f64 combine_u32 combine_u64)
