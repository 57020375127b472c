target_sources(lanefold PRIVATE merge.c search.c)
lanefold_add_kernels(merge kernels.c keys_u8 keys_u16 keys_u32 keys_u64)
