target_sources(lanefold PRIVATE decode.c difference.c find.c)
lanefold_add_cpu_kernels(lanefold sequence SOURCES kernels.c
  VARIANTS items_u8 items_u16 items_u32 items_u64)
