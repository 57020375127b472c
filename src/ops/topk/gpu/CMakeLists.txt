target_sources(lanefold PRIVATE launch.c run.c)
lanefold_add_kernels(topk_lanes lanes/kernel.c entries_u32 entries_u64)
lanefold_add_kernels(topk_warps warps/kernel.c entries_u32 entries_u64)
lanefold_add_kernels(topk_blocks blocks/kernel.c entries_u32 entries_u64)
