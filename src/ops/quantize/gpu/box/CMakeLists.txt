target_sources(lanefold PRIVATE cut.c launch.c spread.c turn.c)
lanefold_add_kernels(boxes kernels.c scaled_f32)
