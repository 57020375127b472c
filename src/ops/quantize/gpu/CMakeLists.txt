target_sources(lanefold PRIVATE job.c peaks.c run.c)
lanefold_add_kernels(quantize kernels.c blocks_f32)
