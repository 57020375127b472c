target_sources(lanefold PRIVATE difference.c run.c)
lanefold_add_kernels(sequence kernels.c items_u8 items_u16 items_u32 items_u64)
lanefold_add_kernels(decode runs/kernels.c runs_u32)
