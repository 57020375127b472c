target_sources(lanefold PRIVATE boxes.c job.c passes.c rows.c)
lanefold_add_kernels(sort_rows kernels.c tiles_u32 tiles_u64)
