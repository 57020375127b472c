target_sources(lanefold PRIVATE move.c run.c runs.c sheets.c)
lanefold_add_cpu_kernels(lanefold scatter_cpu SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/kernels/kernels.c
  VARIANTS combine_f32 combine_f64 combine_u32 combine_u64)
