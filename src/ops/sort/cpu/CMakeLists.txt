file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(lanefold PRIVATE ${sources})

lanefold_add_cpu_kernels(lanefold sort SOURCES kernels/words.c VARIANTS words_u32 words_u64)
lanefold_add_cpu_kernels(lanefold sort SOURCES kernels/keys.c VARIANTS keys_u32 keys_u64)
