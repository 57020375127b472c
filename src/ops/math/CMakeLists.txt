target_sources(lanefold PRIVATE function.c math.c cpu/run.c gpu/run.c)
lanefold_add_cpu_kernels(lanefold math SOURCES cpu/kernels.c VARIANTS f16_u32 bf16_u32)
add_subdirectory(gpu)
