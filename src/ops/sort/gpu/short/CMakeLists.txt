target_sources(lanefold PRIVATE run.c)
lanefold_add_kernels(sort_short kernel.c keys_u64)
