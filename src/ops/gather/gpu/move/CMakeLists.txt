target_sources(lanefold PRIVATE run.c staged.c)
lanefold_add_kernels(gather kernels.c move_u32)
