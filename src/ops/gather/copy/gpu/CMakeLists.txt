target_sources(lanefold PRIVATE run.c)
lanefold_add_kernels(copy kernels.c ranges_u32)
