target_sources(lanefold PRIVATE held.c job.c peaks.c pieces.c run.c)
lanefold_add_kernels(quantize kernels.c blocks_f32)
add_subdirectory(along)
