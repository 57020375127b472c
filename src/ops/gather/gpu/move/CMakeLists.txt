target_sources(lanefold PRIVATE run.c)
lanefold_add_kernels(gather kernels.c move_u32)
