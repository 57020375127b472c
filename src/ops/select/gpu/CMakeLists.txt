target_sources(lanefold PRIVATE run.c)
lanefold_add_kernels(select kernels.c tiles_u32)
