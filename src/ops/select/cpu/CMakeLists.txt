target_sources(lanefold PRIVATE flags.c run.c write.c)

lanefold_add_cpu_kernels(lanefold select SOURCES kernels.c
  VARIANTS items_u8 items_u16 items_u32 items_u64)
