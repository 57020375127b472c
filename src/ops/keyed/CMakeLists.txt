target_sources(lanefold PRIVATE keyed.c cpu.c)

add_subdirectory(gpu)
