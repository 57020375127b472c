target_sources(lanefold PRIVATE run.c)
lanefold_add_kernels(nulls kernels.c ${lean_variants})
