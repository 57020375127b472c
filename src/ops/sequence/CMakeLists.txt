target_sources(lanefold PRIVATE decode.c difference.c find.c reference.c)

add_subdirectory(cpu)
add_subdirectory(gpu)
