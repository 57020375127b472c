target_sources(lanefold PRIVATE count.c run.c work.c)
lanefold_add_cpu_kernels(lanefold histogram SOURCES kernels.c VARIANTS bins_u32 bins_u64)
