target_sources(lanefold PRIVATE map.c reference.c cpu/run.c cpu/squares.c cpu/stage.c cpu/tile.c
  gpu/box.c gpu/run.c gpu/tiles.c gpu/walk.c gpu/ways.c)
lanefold_add_cpu_kernels(lanefold map SOURCES cpu/kernels.c VARIANTS map_u8)
