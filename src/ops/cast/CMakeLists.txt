target_sources(lanefold PRIVATE cast.c rounding.c cpu/run.c gpu/run.c)
lanefold_add_cpu_kernels(lanefold cast SOURCES cpu/narrow.c VARIANTS narrow_f32)
lanefold_add_cpu_kernels(lanefold cast SOURCES cpu/wide.c VARIANTS wide_u64)
add_subdirectory(gpu)
