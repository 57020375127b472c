target_sources(lanefold PRIVATE job.c peaks.c pieces.c run.c)
lanefold_add_kernels(quantize kernels.c blocks_f32)
add_subdirectory(along)
add_subdirectory(box)
