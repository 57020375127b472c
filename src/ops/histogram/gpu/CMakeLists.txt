target_sources(lanefold PRIVATE layout.c run.c walk.c)
lanefold_add_kernels(histogram kernels.c words_u32 words_u64)
