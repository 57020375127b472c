target_sources(lanefold PRIVATE copy.c reference.c)

add_subdirectory(gpu)
