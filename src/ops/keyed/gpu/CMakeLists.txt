target_sources(lanefold PRIVATE run.c)
lanefold_add_kernels(keyed kernels.c runs_u32)
add_subdirectory(sums)
