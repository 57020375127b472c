file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(lanefold PRIVATE ${sources})
lanefold_add_cpu_kernels(lanefold quantize SOURCES kernels/kernels.c VARIANTS quantize_u32)
