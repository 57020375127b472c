target_sources(lanefold PRIVATE launch.c)
lanefold_add_kernels(keyed_sums kernels.c sum_u32 sum_f32)
