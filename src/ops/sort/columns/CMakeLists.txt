target_sources(lanefold PRIVATE columns.c pack.c)
lanefold_add_kernels(columns kernel.c pack_u64)
