target_sources(lanefold PRIVATE columns.c cut.c grid.c launch.c spread.c turn.c)
lanefold_add_kernels(boxes kernels.c scaled_f32)
