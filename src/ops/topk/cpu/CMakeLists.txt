target_sources(lanefold PRIVATE across.c batch.c choose.c lines.c long.c run.c sample.c)
lanefold_add_cpu_kernels(lanefold topk SOURCES kernels.c VARIANTS sift_u32 sift_u64)
