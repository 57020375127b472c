target_sources(lanefold PRIVATE run.c boxes.c tiled.c)
lanefold_add_kernels(reduce kernels.c ${variants})
add_subdirectory(nulls)
