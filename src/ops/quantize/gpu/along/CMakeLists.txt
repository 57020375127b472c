target_sources(lanefold PRIVATE dense.c launch.c runs.c)
lanefold_add_kernels(quantize_along kernels.c scaled_f32)
