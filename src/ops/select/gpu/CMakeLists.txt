target_sources(lanefold PRIVATE layout.c run.c)
lanefold_add_kernels(select kernels.c any_u32 plain_u8 plain_u16 plain_u32 plain_u64)
