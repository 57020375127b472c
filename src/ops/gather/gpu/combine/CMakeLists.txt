target_sources(lanefold PRIVATE run.c)
lanefold_add_kernels(scatter kernels.c combine_u32 combine_u64)
