target_sources(lanefold PRIVATE merge.c search.c)
lanefold_add_cpu_kernels(lanefold search SOURCES kernels.c
  VARIANTS keys_u8 keys_u16 keys_u32 keys_u64)
