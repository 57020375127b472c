target_sources(lanefold PRIVATE held.c launch.c runs.c)
lanefold_add_kernels(quantize_along kernels.c scaled_f32)
