target_sources(lanefold PRIVATE run.c tally.c)
lanefold_add_kernels(fold kernels.c runs_f32 runs_f64 runs_u32 runs_u64)

add_subdirectory(keys)
