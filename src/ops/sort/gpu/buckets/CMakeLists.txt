target_sources(lanefold PRIVATE run.c)
lanefold_add_kernels(buckets planning.c keys_u32)
lanefold_add_kernels(pieces pieces/kernel.c split_u32 finish_u32 split_tags_u32 finish_tags_u32)
