target_sources(lanefold PRIVATE copy.c cpu.c reference.c)

add_subdirectory(gpu)
